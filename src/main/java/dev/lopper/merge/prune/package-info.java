/** Placement: guess where the keys live, merge, count, and look up what was missed. */
@NullMarked
package dev.lopper.merge.prune;

import org.jspecify.annotations.NullMarked;
