package dev.lopper.insight.cost;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import java.util.function.LongFunction;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Costs as CSV, in which no cell is a formula to a spreadsheet. */
public final class CostCsv {
  private static final String FIGURES =
      "bytes_processed,bytes_billed,lookup_bytes_billed,slot_millis,dollars,"
          + "estimated_unpruned_bytes,estimated_saved_bytes,estimated_saved_dollars,modelled,hidden_runs\r\n";

  public static final String MERGES_HEADER = "table,merge,started_at,state,changes," + FIGURES;

  private static final Pattern FORMULA = Pattern.compile("\\s*[=+\\-@]|[\\t\\r\\n]");
  private static final Pattern NEEDS_QUOTES = Pattern.compile("[\",;\\s]");

  private CostCsv() {}

  public static String days(List<Costs.Line> lines) {
    StringBuilder csv = new StringBuilder("day,table,merges," + FIGURES);
    for (Costs.Line line : lines) {
      csv.append(line.day() + "," + text(line.table()) + "," + line.cost().merges() + ",")
          .append(figures(line.cost()));
    }
    return csv.toString();
  }

  public static String merge(String table, MergeCost merge) {
    return "%s,%s,%s,%s,%s,%s"
        .formatted(
            text(table),
            merge.id(),
            merge.startedAt(),
            merge.state(),
            merge.changes(),
            figures(merge.cost()));
  }

  static String text(String text) {
    String inert = FORMULA.matcher(text).lookingAt() ? "'" + text : text;
    return NEEDS_QUOTES.matcher(inert).find() ? '"' + inert.replace("\"", "\"\"") + '"' : inert;
  }

  /** A figure of which nothing is visible is left empty, so that nobody reads it as 0. */
  private static String figures(Cost cost) {
    boolean unknown = cost.bytesHidden() && cost.bytesBilled() == 0;
    LongFunction<String> bytes = figure -> unknown ? "" : Long.toString(figure);
    return "%s,%s,%s,%s,%s,%s,%s,%s,%s,%s\r\n"
        .formatted(
            bytes.apply(cost.bytesProcessed()),
            bytes.apply(cost.bytesBilled()),
            bytes.apply(cost.lookupBytes()),
            cost.slotMillis(),
            unknown && cost.dollarsHidden() ? "" : money(cost.dollars()),
            bytes.apply(cost.unprunedBytes()),
            bytes.apply(cost.savedBytes()),
            money(cost.savedDollars()),
            cost.modelled(),
            cost.hiddenRuns());
  }

  private static String money(@Nullable Double dollars) {
    return dollars == null
        ? ""
        : BigDecimal.valueOf(dollars).setScale(8, RoundingMode.HALF_EVEN).toPlainString();
  }
}
