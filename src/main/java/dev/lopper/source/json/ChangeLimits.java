package dev.lopper.source.json;

import dev.lopper.schema.Scalars;

/** The limits on one change, however it arrives. */
public final class ChangeLimits {
  public static final int LARGEST_CHANGE_MEBIBYTES = 16;
  public static final int LARGEST_CHANGE = LARGEST_CHANGE_MEBIBYTES << 20;

  /** BigQuery's own limit for JSON. */
  static final int DEEPEST_NESTING = 500;

  static final int LONGEST_NUMBER = Scalars.LONGEST_NUMBER;
  static final int LARGEST_SCHEMA = 4 << 20;
  static final int MAX_ITEMS = 500_000;
  static final int MAX_PENDING_COLUMNS = 500;

  private ChangeLimits() {}
}
