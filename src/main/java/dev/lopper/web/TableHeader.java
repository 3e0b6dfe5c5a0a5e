package dev.lopper.web;

import dev.lopper.table.TableState;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What heads every page of a table.
 *
 * @param tab the current page's part of the address; empty for the overview
 */
public record TableHeader(
    long id,
    String name,
    String destination,
    String target,
    String origin,
    boolean modelled,
    TableState.Summary state,
    @Nullable String error,
    @Nullable SourceProblem sourceProblem,
    List<HoldNotice> holds,
    String tab,
    List<Tab> tabs) {
  /** Why the table is held, and what can be done about it. */
  public record HoldNotice(String message, List<Remedy> remedies) {}

  /** Why the table's source is not being read. */
  public record SourceProblem(String source, String state, @Nullable String error) {}

  /**
   * A tab, with the pages under it, of which it opens the first, and a count of what waits behind
   * it.
   */
  public record Tab(List<String> parts, long count) {
    public String part() {
      return parts.get(0);
    }

    public String label() {
      return part().isEmpty() ? "overview" : part();
    }
  }

  /** The same on every replica, so that a poll is answered only when something has changed. */
  public int fingerprint() {
    return Objects.hash(
        id, destination, target, origin, state.name(), error, sourceProblem, holds, tabs);
  }
}
