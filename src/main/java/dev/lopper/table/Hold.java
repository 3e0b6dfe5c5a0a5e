package dev.lopper.table;

import java.time.Instant;

/** One reason why a table is stopped, with the latest words on it and on what to do. */
public record Hold(HoldCause cause, String message, Instant since) {}
