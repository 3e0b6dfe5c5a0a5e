/** Saves, resumes and deletes a table: first a plan, then its steps in a written order. */
@NullMarked
package dev.lopper.lifecycle;

import org.jspecify.annotations.NullMarked;
