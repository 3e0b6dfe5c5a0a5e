/** What spans features: the overview, and a table's page and status. */
@NullMarked
package dev.lopper.monitoring;

import org.jspecify.annotations.NullMarked;
