/** The live view: changes are loaded often and merged rarely, and a view hides the difference. */
@NullMarked
package dev.lopper.merge.live;

import org.jspecify.annotations.NullMarked;
