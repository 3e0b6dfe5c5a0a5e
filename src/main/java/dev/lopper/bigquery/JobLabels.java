package dev.lopper.bigquery;

import java.util.HexFormat;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What a job is for, as users find it in their billing export.
 *
 * @param table the Lopper table's name, or null for a job that serves none
 */
record JobLabels(@Nullable String table, String purpose) {
  static final JobLabels OTHER = new JobLabels(null, "other");

  private static final int LONGEST_VALUE = 63;

  Map<String, String> asMap() {
    Map<String, String> labels =
        new TreeMap<>(Map.of("tool", "lopper", "lopper_purpose", value(purpose)));
    if (table != null) {
      labels.put("lopper_table", value(table));
    }
    return labels;
  }

  /**
   * BigQuery refuses a job whose label has a capital or is too long. A hash keeps long names apart.
   */
  private static String value(String text) {
    String allowed = text.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9_-]", "_");
    String hash = "-" + HexFormat.of().toHexDigits(text.hashCode());
    return allowed.length() <= LONGEST_VALUE
        ? allowed
        : allowed.substring(0, LONGEST_VALUE - hash.length()) + hash;
  }
}
