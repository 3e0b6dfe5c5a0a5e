/** Adds the tables that a source's rules match. */
@NullMarked
package dev.lopper.lifecycle.rules;

import org.jspecify.annotations.NullMarked;
