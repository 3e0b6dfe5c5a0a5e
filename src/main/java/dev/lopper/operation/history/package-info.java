/** What operations add to a history, and do to its columns. */
@NullMarked
package dev.lopper.operation.history;

import org.jspecify.annotations.NullMarked;
