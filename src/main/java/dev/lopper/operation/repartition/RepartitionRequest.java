package dev.lopper.operation.repartition;

import dev.lopper.schema.Column;
import dev.lopper.schema.Granularity;
import dev.lopper.schema.Partitioning;
import dev.lopper.schema.TableDefinition;
import dev.lopper.support.RefusedException;
import dev.lopper.support.Texts;
import dev.lopper.table.PartitioningRules;
import dev.lopper.table.TableRequest;
import dev.lopper.table.TableSettings;
import io.swagger.v3.oas.annotations.media.Schema;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The partitioning that a user asks for, unchecked. */
public record RepartitionRequest(
    @Schema(description = "The present partition column, unless set.") @Nullable String column,
    @Schema(description = "DAILY for a time column, unless set.") @Nullable Granularity granularity,
    TableRequest.@Nullable Range range,
    @Schema(description = "How long the old table is kept: 1 to 365 days, and 7 unless set.")
        @Nullable Integer keepDays,
    @Schema(description = "Whether merges are pruned afterwards. True for an unpartitioned table.")
        @Nullable Boolean enablePredicate) {
  private static final int DEFAULT_DAYS = 7;
  private static final int MAX_DAYS = 365;

  /** The columns that a target could be partitioned on. */
  public static List<Column> candidates(TableSettings settings, TableDefinition target) {
    return settings.writtenColumns(target).list().stream()
        .filter(each -> each.type().partitions() && !each.repeated())
        .toList();
  }

  Repartition.Request check(TableSettings settings, TableDefinition target) {
    Partitioning wanted = PartitioningRules.cut(chosen(settings, target), granularity, range);
    if (wanted.equals(target.partitioning())) {
      throw RefusedException.invalid(
          "column", target.name() + " is partitioned " + wanted + " already.");
    }
    int days = Objects.requireNonNullElse(keepDays, DEFAULT_DAYS);
    if (days < 1 || days > MAX_DAYS) {
      throw RefusedException.invalid(
          "keepDays", "Keep the old table for 1 to " + MAX_DAYS + " days.");
    }
    boolean enabled = target.partitioning() == null || settings.mergePredicate().enabled();
    return new Repartition.Request(
        wanted, days, Objects.requireNonNullElse(enablePredicate, enabled));
  }

  private Column chosen(TableSettings settings, TableDefinition target) {
    Partitioning present = target.partitioning();
    String given = Texts.orEmpty(column);
    String name = given.isEmpty() && present != null ? present.column() : given;
    List<Column> candidates = candidates(settings, target);
    for (Column candidate : candidates) {
      if (candidate.named(name)) {
        return candidate;
      }
    }
    List<String> names = candidates.stream().map(Column::name).toList();
    throw RefusedException.invalid(
        "column",
        (name.isEmpty() ? "" : "The table cannot be partitioned on '" + name + "'. ")
            + (names.isEmpty()
                ? "It has no replicated TIMESTAMP, DATETIME, DATE or INT64 column."
                : "Choose one of " + String.join(", ", names) + "."));
  }
}
