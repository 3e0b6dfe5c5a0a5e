package dev.lopper.schema;

import java.util.List;

/** What a change says of one column: a value, NULL, or nothing. */
public sealed interface Value {
  Value NULL = Absent.NULL;
  Value UNSENT = Absent.UNSENT;
  Value WITHHELD = Absent.WITHHELD;

  /** Whether this is a value or NULL, as opposed to not sent. */
  boolean known();

  /** A scalar in the canonical text of {@link Scalars}, so that equal values have equal text. */
  record Scalar(String text) implements Value {
    @Override
    public boolean known() {
      return true;
    }
  }

  /** The elements of an array, or a STRUCT's fields in the order of its column's. */
  record Items(List<Value> items) implements Value {
    public Items {
      items = List.copyOf(items);
    }

    @Override
    public boolean known() {
      return true;
    }
  }

  /** The ways to have no value. */
  enum Absent implements Value {
    NULL,
    /** Left out: an existing row keeps its value, and a new row gets NULL. */
    UNSENT,
    /** An unchanged TOAST value: an existing row keeps its value, and NULL would be wrong. */
    WITHHELD;

    @Override
    public boolean known() {
      return this == NULL;
    }
  }
}
