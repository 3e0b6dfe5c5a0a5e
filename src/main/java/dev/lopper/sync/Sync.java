package dev.lopper.sync;

import dev.lopper.support.Texts;
import io.swagger.v3.oas.annotations.media.Schema;
import java.time.Instant;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A sync as it stands. It ends once each of its tables has, and then never changes. */
public record Sync(
    long id,
    SyncState state,
    @Schema(description = "Why it has failed, or what it is waiting for.") @Nullable String reason,
    @Schema(description = "Set if a whole source was asked for.") @Nullable String source,
    Instant requestedAt,
    @Nullable Instant endedAt,
    List<Part> tables) {
  private static final int REASONS_SHOWN = 3;

  /** One of its tables. */
  @Schema(name = "SyncedTable")
  public record Part(String name, SyncState state, @Nullable String reason) {}

  static Sync of(
      long id,
      @Nullable String source,
      Instant requestedAt,
      @Nullable Instant endedAt,
      @Nullable String rulesError,
      List<Part> tables) {
    boolean failed =
        rulesError != null || tables.stream().anyMatch(table -> table.state() == SyncState.FAILED);
    SyncState state =
        endedAt == null ? SyncState.RUNNING : failed ? SyncState.FAILED : SyncState.DONE;
    List<String> reasons =
        tables.stream()
            .filter(table -> table.state() == state && table.reason() != null)
            .map(table -> table.name() + ": " + table.reason())
            .toList();
    String reason =
        reasons.stream().limit(REASONS_SHOWN).collect(Collectors.joining(" "))
            + (reasons.size() > REASONS_SHOWN
                ? " And %d more.".formatted(reasons.size() - REASONS_SHOWN)
                : "");
    return new Sync(
        id,
        state,
        Texts.orNull(Texts.orEmpty(rulesError) + " " + reason),
        source,
        requestedAt,
        endedAt,
        tables);
  }
}
