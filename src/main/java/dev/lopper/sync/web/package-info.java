/** The routes and the page of syncs. */
@NullMarked
package dev.lopper.sync.web;

import org.jspecify.annotations.NullMarked;
