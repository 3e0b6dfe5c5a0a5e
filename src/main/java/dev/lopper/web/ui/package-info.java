/** What every template can call: formats, the current user and the menu. */
@NullMarked
package dev.lopper.web.ui;

import org.jspecify.annotations.NullMarked;
