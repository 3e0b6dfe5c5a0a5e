package dev.lopper.console.web;

import dev.lopper.table.Alert;
import dev.lopper.table.AlertKind;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** An alert as a table's page shows it, with the page on which it is mended if there is one. */
public record AlertNotice(Alert alert, @Nullable Remedy remedy) {
  /** A link; {@code path} follows the table's own address. */
  public record Remedy(String label, String path) {}

  private static final Remedy DUPLICATES = new Remedy("Find duplicates", "/verify?duplicates=true");
  private static final Remedy BACKFILL = new Remedy("Backfill", "/operations/backfill");
  private static final Map<AlertKind, Remedy> REMEDIES =
      Map.of(
          AlertKind.DUPLICATE_KEYS, DUPLICATES,
          AlertKind.INSERTS_NOT_NEW, DUPLICATES,
          AlertKind.COLUMN_NOT_STABLE, DUPLICATES,
          AlertKind.NEEDS_BACKFILL, BACKFILL,
          AlertKind.DIFFERS_FROM_SOURCE, new Remedy("Verify", "/verify"),
          AlertKind.NEAR_PARTITION_LIMIT, new Remedy("Repartition", "/repartition"));

  static AlertNotice of(Alert alert) {
    return new AlertNotice(alert, REMEDIES.get(alert.kind()));
  }
}
