/** The routes and the page that export and apply a configuration. */
@NullMarked
package dev.lopper.lifecycle.config.web;

import org.jspecify.annotations.NullMarked;
