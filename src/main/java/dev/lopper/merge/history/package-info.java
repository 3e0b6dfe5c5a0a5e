/** Every change of a table, uncollapsed, in a table of its own. */
@NullMarked
package dev.lopper.merge.history;

import org.jspecify.annotations.NullMarked;
