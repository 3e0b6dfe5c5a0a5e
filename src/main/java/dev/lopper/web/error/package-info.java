/** Turns any failure into a problem document or an error page. */
@NullMarked
package dev.lopper.web.error;

import org.jspecify.annotations.NullMarked;
