/** Alters a target as its source has been migrated. */
@NullMarked
package dev.lopper.operation.follow;

import org.jspecify.annotations.NullMarked;
