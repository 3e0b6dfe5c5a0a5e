/** What features' controllers and filters need to read a body and to report a refusal. */
@NullMarked
package dev.lopper.support.web;

import org.jspecify.annotations.NullMarked;
