/** The routes and pages that span features. */
@NullMarked
package dev.lopper.web;

import org.jspecify.annotations.NullMarked;
