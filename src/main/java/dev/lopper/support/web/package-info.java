/** Turns refusals into problem documents, and describes the API. */
@NullMarked
package dev.lopper.support.web;

import org.jspecify.annotations.NullMarked;
