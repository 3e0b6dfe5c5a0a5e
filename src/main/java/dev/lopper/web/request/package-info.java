/** Reads requests' bodies and parameters. */
@NullMarked
package dev.lopper.web.request;

import org.jspecify.annotations.NullMarked;
