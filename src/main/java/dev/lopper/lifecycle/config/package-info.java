/** Configuration as code: all settings as one YAML file, to export, compare and apply. */
@NullMarked
package dev.lopper.lifecycle.config;

import org.jspecify.annotations.NullMarked;
