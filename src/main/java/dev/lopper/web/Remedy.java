package dev.lopper.web;

import org.jspecify.annotations.Nullable;

/**
 * A button beside a hold or an alert.
 *
 * @param path its address, without the leading slash
 * @param acts whether it is posted to; otherwise it is a link
 * @param warning what a user confirms first, if rows can be lost
 */
public record Remedy(String label, String path, boolean acts, @Nullable String warning) {}
