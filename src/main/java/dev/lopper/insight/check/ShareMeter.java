package dev.lopper.insight.check;

import dev.lopper.bigquery.sql.Sql;
import dev.lopper.insight.check.TableMentions.Mention;
import dev.lopper.schema.Column;
import dev.lopper.schema.LiveTable;
import dev.lopper.schema.Partitioning;
import dev.lopper.schema.TableDefinition;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * Measures how much of each table a statement reads. It dry-runs the statement twice more: with the
 * table emptied, and with it behind a LIMIT, which no filter passes but unread columns do.
 */
final class ShareMeter {
  /** From this share up, a filter counts as excluding nothing. */
  static final double WHOLE = 0.99;

  private static final int MAX_DRY_RUNS = 40;
  private static final String PSEUDO_COLUMN = "_PARTITION(TIME|DATE)";

  private enum Reading {
    AS_WRITTEN,
    EMPTY,
    UNFILTERED
  }

  private final SqlText text;
  private final long bytes;
  private final List<LiveTable> tables;
  private final List<Mention> mentions;
  private final Function<String, Optional<Long>> dryRun;
  private int dryRuns;

  /** {@code dryRun} gives a statement's bytes, unless BigQuery refuses it. */
  ShareMeter(
      SqlText text,
      String defaultProject,
      long bytes,
      List<LiveTable> tables,
      Function<String, Optional<Long>> dryRun) {
    this.text = text;
    this.bytes = bytes;
    this.tables = tables;
    this.dryRun = dryRun;
    TableMentions finder = new TableMentions(text, defaultProject);
    this.mentions =
        tables.stream().flatMap(table -> finder.of(table.definition().name()).stream()).toList();
  }

  List<TableRead> measure() {
    return tables.stream().filter(table -> !isOnlyInsertedInto(table)).map(this::measure).toList();
  }

  private boolean isOnlyInsertedInto(LiveTable table) {
    List<Mention> own = mentionsOf(table);
    return !own.isEmpty()
        && own.stream().allMatch(Mention::written)
        && text.word(0).matches("INSERT|CREATE|TRUNCATE|ALTER|DROP");
  }

  private TableRead measure(LiveTable table) {
    String name = table.definition().name().toString();
    Partitioning partitioning = table.definition().partitioning();
    if (partitioning == null) {
      return new TableRead(name, null, null, null, 1.0, false);
    }
    List<Mention> own = mentionsOf(table);
    Optional<Long> read = Optional.empty();
    Optional<Long> unfiltered = Optional.empty();
    if (!own.isEmpty() && own.stream().noneMatch(Mention::written)) {
      Optional<Long> others = tables.size() == 1 ? Optional.of(0L) : price(own, Reading.EMPTY);
      read = others.map(rest -> bytes - rest);
      unfiltered = others.flatMap(rest -> price(own, Reading.UNFILTERED).map(all -> all - rest));
    } else if (!own.isEmpty() && mentions("UPDATE|DELETE")) {
      // The target of such a statement is priced with all its columns.
      List<Mention> sources = mentions.stream().filter(mention -> !own.contains(mention)).toList();
      read = sources.isEmpty() ? Optional.of(bytes) : price(sources, Reading.EMPTY);
      unfiltered = Optional.of(table.bytes());
    }
    if (read.isEmpty() || unfiltered.isEmpty()) {
      return new TableRead(name, partitioning.column(), null, null, null, false);
    }
    double share =
        unfiltered.get() <= 0
            ? 0
            : Math.min(1, Math.max(0, (double) read.get() / unfiltered.get()));
    return new TableRead(
        name,
        partitioning.column(),
        read.get(),
        unfiltered.get(),
        table.bytes() == 0 ? null : share,
        share >= WHOLE || (own.size() > 1 && own.stream().anyMatch(this::skipsNothing)));
  }

  /** One mention may be read whole while another, of other columns, keeps the table's share low. */
  private boolean skipsNothing(Mention mention) {
    return !mention.written()
        && price(List.of(mention), Reading.UNFILTERED).filter(all -> all == bytes).isPresent()
        && price(List.of(mention), Reading.EMPTY).filter(rest -> rest < bytes).isPresent();
  }

  private List<Mention> mentionsOf(LiveTable table) {
    return mentions.stream()
        .filter(each -> each.table().equals(table.definition().name()))
        .toList();
  }

  private boolean mentions(String words) {
    return text.tokens().stream().anyMatch(token -> token.word().matches(words));
  }

  private Optional<Long> price(List<Mention> changed, Reading reading) {
    if (++dryRuns > MAX_DRY_RUNS) {
      return Optional.empty();
    }
    // A subquery passes a pseudo-column on only under another name.
    boolean renames =
        mentions(PSEUDO_COLUMN)
            && mentions.stream().noneMatch(each -> each.written() && byIngestionTime(each));
    Map<SqlText.Span, String> replacements = new HashMap<>();
    for (Mention mention : mentions) {
      boolean pseudo = renames && byIngestionTime(mention);
      if (!mention.written() && (pseudo || changed.contains(mention))) {
        replacements.put(
            mention.span(),
            subquery(mention, changed.contains(mention) ? reading : Reading.AS_WRITTEN, pseudo));
      }
    }
    text.tokens().stream()
        .filter(token -> renames && token.word().matches(PSEUDO_COLUMN))
        .forEach(
            token ->
                replacements.put(
                    new SqlText.Span(token.start(), token.end()),
                    Column.OWN_PREFIX + token.word()));
    return dryRun.apply(text.replacing(replacements));
  }

  private String subquery(Mention mention, Reading reading, boolean pseudo) {
    TableDefinition table = definition(mention);
    Partitioning partitioning = table.partitioning();
    String guard =
        partitioning == null || !table.requirePartitionFilter()
            ? ""
            : " WHERE %1$s IS NULL OR %1$s IS NOT NULL"
                .formatted(
                    partitioning.byIngestionTime()
                        ? partitioning.column()
                        : Sql.name(partitioning.column()));
    String extra =
        text.tokens().stream()
            .map(SqlTokenizer.Token::word)
            .filter(word -> pseudo && word.matches(PSEUDO_COLUMN))
            .distinct()
            .map(word -> ", " + word + " AS " + Column.OWN_PREFIX + word)
            .collect(Collectors.joining());
    String rest =
        switch (reading) {
          case AS_WRITTEN -> "";
          case EMPTY -> " WHERE FALSE";
          case UNFILTERED -> guard + " LIMIT " + Integer.MAX_VALUE;
        };
    return "(SELECT *%s FROM %s AS %stable%s)%s"
        .formatted(
            extra,
            Sql.name(table.name()),
            Column.OWN_PREFIX,
            rest,
            mention.aliased() ? "" : " AS " + Sql.name(table.name().table()));
  }

  private boolean byIngestionTime(Mention mention) {
    Partitioning partitioning = definition(mention).partitioning();
    return partitioning != null && partitioning.byIngestionTime();
  }

  private TableDefinition definition(Mention mention) {
    return tables.stream()
        .map(LiveTable::definition)
        .filter(table -> table.name().equals(mention.table()))
        .findFirst()
        .orElseThrow();
  }
}
