/** The routes and pages that save, resume or delete tables. */
@NullMarked
package dev.lopper.lifecycle.web;

import org.jspecify.annotations.NullMarked;
