package dev.lopper.change;

import java.util.List;

/** What a change does. */
public enum Op {
  /** Makes a whole row: a column left out is NULL. */
  INSERT(0),
  /** Changes a row that is expected to exist, and inserts it if it does not. */
  UPDATE(1),
  /** Changes a row that may or may not exist. */
  UPSERT(2),
  DELETE(3),
  /**
   * The second half of a primary-key update whose first half came as a DELETE of its own, as
   * Debezium sends it. The new key takes its unsent columns from the old one, in {@code before}.
   */
  MOVE_IN(4),
  /** Deletes every row. It has neither image. */
  TRUNCATE(5);

  private static final List<Op> BY_CODE = List.of(values());

  private final int code;

  Op(int code) {
    this.code = code;
  }

  /** The number that stands for it in stored changes. */
  public int code() {
    return code;
  }

  public static Op withCode(int code) {
    return BY_CODE.get(code);
  }
}
