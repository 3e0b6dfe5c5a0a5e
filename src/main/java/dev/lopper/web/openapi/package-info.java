/** Completes the generated OpenAPI document. */
@NullMarked
package dev.lopper.web.openapi;

import org.jspecify.annotations.NullMarked;
