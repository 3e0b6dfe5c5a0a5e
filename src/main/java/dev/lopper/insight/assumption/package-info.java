/**
 * Checks, on a user's own project, what Lopper assumes of BigQuery and Google does not document.
 */
@NullMarked
package dev.lopper.insight.assumption;

import org.jspecify.annotations.NullMarked;
