/** Notices what needs an operator, and tells the webhook. */
@NullMarked
package dev.lopper.monitoring.incident;

import org.jspecify.annotations.NullMarked;
