package dev.lopper.insight.advice;

import java.util.function.DoubleUnaryOperator;

/** An amount of bytes, at best and at worst. */
record ByteRange(double least, double most) {
  static final ByteRange NONE = of(0);

  static ByteRange of(double bytes) {
    return new ByteRange(bytes, bytes);
  }

  ByteRange plus(ByteRange other) {
    return new ByteRange(least + other.least, most + other.most);
  }

  ByteRange max(ByteRange other) {
    return new ByteRange(Math.max(least, other.least), Math.max(most, other.most));
  }

  ByteRange times(double factor) {
    return map(bytes -> bytes * factor);
  }

  ByteRange map(DoubleUnaryOperator change) {
    return new ByteRange(change.applyAsDouble(least), change.applyAsDouble(most));
  }
}
