/** The stages that operations share: loading a staging table, and writing a target in bulk. */
@NullMarked
package dev.lopper.operation.fill;

import org.jspecify.annotations.NullMarked;
