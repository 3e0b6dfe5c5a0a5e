/** Runs and their journals: jobs that are written down before they are sent, and so run once. */
@NullMarked
package dev.lopper.run;

import org.jspecify.annotations.NullMarked;
