package dev.lopper.schema;

/**
 * How many values were stored in the nearest form that BigQuery holds, by kind.
 *
 * @param clampedValues times that meant "for ever", or lay just past the end of their type
 * @param truncatedTimes times that were cut to the microsecond
 * @param replacedTexts texts in which U+FFFD replaced what UTF-8 cannot hold
 */
public record Adjustments(long clampedValues, long truncatedTimes, long replacedTexts) {
  public static final Adjustments NONE = new Adjustments(0, 0, 0);

  static final Adjustments CLAMPED = new Adjustments(1, 0, 0);
  static final Adjustments TRUNCATED = new Adjustments(0, 1, 0);
  public static final Adjustments REPLACED = new Adjustments(0, 0, 1);

  public boolean any() {
    return !equals(NONE);
  }

  public Adjustments plus(Adjustments other) {
    return other.any()
        ? new Adjustments(
            clampedValues + other.clampedValues,
            truncatedTimes + other.truncatedTimes,
            replacedTexts + other.replacedTexts)
        : this;
  }
}
