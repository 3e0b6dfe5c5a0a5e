package dev.lopper.web;

import dev.lopper.bigquery.BigQueryFailureException;
import dev.lopper.bigquery.Destination;
import dev.lopper.bigquery.DestinationClient;
import dev.lopper.bigquery.DestinationClients;
import dev.lopper.bigquery.Destinations;
import dev.lopper.schema.Column;
import dev.lopper.schema.LiveTable;
import dev.lopper.schema.Type;
import dev.lopper.support.FieldProblem;
import dev.lopper.support.RefusedException;
import dev.lopper.support.Texts;
import dev.lopper.table.MergePredicate;
import dev.lopper.table.SourceShape;
import dev.lopper.table.web.TableForm;
import dev.lopper.table.web.TargetShape;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Works out what the form that adds a table can offer next, from what has been chosen so far. */
@Component
public class TablePicker {
  private static final String PICK = "pick";
  private static final String PREFILLED_TARGET = "prefilledTarget";
  private static final String PREFILLED_FEED = "prefilledFeed";

  /**
   * The form with its defaults filled in, and the options of each of its selects.
   *
   * @param problems why BigQuery or the source could not be asked
   */
  public record Offer(
      TableForm form,
      TargetShape shape,
      Map<String, String> destinations,
      boolean modelled,
      Map<String, String> datasets,
      Map<String, String> tables,
      SourceChoices.Offer source,
      List<String> problems) {}

  /** A destination's datasets, the chosen dataset's tables, and the chosen table. */
  private static final class Listing {
    private List<String> datasets = List.of();
    private List<String> tables = List.of();
    private @Nullable LiveTable live;
  }

  private final Destinations destinations;
  private final DestinationClients destinationClients;
  private final SourceChoices sources;

  TablePicker(
      Destinations destinations, DestinationClients destinationClients, SourceChoices sources) {
    this.destinations = destinations;
    this.destinationClients = destinationClients;
    this.sources = sources;
  }

  Offer offer(TableForm posted) {
    TableForm typed = sources.tidy(posted);
    List<Destination> all = destinations.all();
    Destination destination =
        all.stream()
            .filter(each -> all.size() == 1 || each.name().equals(typed.get("destination")))
            .findFirst()
            .orElse(null);
    List<String> problems = new ArrayList<>();
    Listing listing = destination == null ? new Listing() : list(destination, typed, problems);
    boolean create =
        typed.get(PICK).isEmpty()
            ? listing.live == null && !(typed.get("table") + typed.get("source.name")).isEmpty()
            : typed.get(PICK).equals("new");
    SourceChoices.Offer feeds = sources.offer(typed, problems);
    SourceShape source =
        sources.describe(isNewFeed(typed) ? typed.with("primaryKey", null) : typed);
    source.errors().stream().map(FieldProblem::message).forEach(problems::add);
    LiveTable live = create ? null : listing.live;
    TargetShape shape =
        live != null
            ? TargetShape.of(live)
            : new TargetShape(create ? columnsToCreate(typed, source) : List.of(), null);
    TableForm form =
        typed
            .with(PICK, create ? "new" : "existing")
            .with("destination", destination == null ? null : destination.name());
    return new Offer(
        prefill(form, shape, source.key(), feeds.suggestedColumn()),
        shape,
        options("Choose a destination", all.stream().map(Destination::name).toList()),
        destination != null && destination.modelled(),
        options("Choose a dataset", listing.datasets),
        options("Choose a table", listing.tables),
        feeds,
        problems.stream().distinct().toList());
  }

  static boolean creates(TableForm form) {
    return form.get(PICK).equals("new");
  }

  /** What was typed for a new table is carried along unseen while an existing one is picked. */
  static TableForm withoutHidden(TableForm form) {
    return form.get(PICK).equals("existing")
        ? form.with("columns", null)
            .with("clustering", null)
            .with("partitionExpiry", null)
            .with("requirePartitionFilter", null)
        : form;
  }

  /** Whether the form asks to create a table that exists, to which a save would add columns. */
  boolean wouldAlterByMistake(TableForm form) {
    return creates(form)
        && destinations
            .find(form.get("destination"))
            .filter(destination -> list(destination, form, new ArrayList<>()).live != null)
            .isPresent();
  }

  private Listing list(Destination destination, TableForm form, List<String> problems) {
    Listing listing = new Listing();
    try {
      DestinationClient client = destinationClients.open(destination.name());
      listing.datasets = client.catalog().datasets();
      if (listing.datasets.contains(form.get("dataset"))) {
        listing.tables =
            client.catalog().tables(form.get("dataset")).stream()
                .filter(table -> !table.startsWith(Column.OWN_PREFIX))
                .toList();
      }
      if (listing.tables.contains(form.get("table"))) {
        listing.live =
            client
                .catalog()
                .find(client.table(form.get("dataset"), form.get("table")))
                .orElse(null);
      }
    } catch (BigQueryFailureException failure) {
      problems.add(failure.explanation());
    } catch (RefusedException refusal) {
      problems.add(refusal.detail());
    }
    return listing;
  }

  /** Defaults follow the tables that are picked, and never overwrite a choice made for them. */
  private static TableForm prefill(
      TableForm form, TargetShape shape, List<String> sourceKey, @Nullable String suggestedColumn) {
    LiveTable live = shape.live();
    String target = live == null ? form.get(PICK) : live.definition().name().toString();
    TableForm filled = form.with(PREFILLED_TARGET, target).with(PREFILLED_FEED, feed(form));
    if (isNewFeed(form) || !form.get(PREFILLED_TARGET).equals(target)) {
      filled =
          filled
              .with("primaryKey", null)
              .with(MergePredicate.of(shape.takesPredicate(), shape.partitioning(), false));
      if (live == null) {
        filled =
            filled
                .with(TableForm.COLUMN, suggestedColumn)
                .with(TableForm.ENABLED, suggestedColumn != null);
      }
    }
    boolean unnamed =
        form.get("table").isEmpty() || form.get("table").equals(lastPart(form.get(PREFILLED_FEED)));
    if (unnamed && creates(form)) {
      filled = filled.with("table", lastPart(feed(form)));
    }
    String key = sourceKey.isEmpty() ? likelyKey(shape) : String.join(", ", sourceKey);
    return filled.get("primaryKey").isEmpty() ? filled.with("primaryKey", key) : filled;
  }

  private static String feed(TableForm form) {
    return form.get("source.table") + form.get("source.topic");
  }

  private static boolean isNewFeed(TableForm form) {
    return !form.get(PREFILLED_FEED).equals(feed(form));
  }

  private static String lastPart(String dotted) {
    return dotted.substring(dotted.lastIndexOf('.') + 1);
  }

  private static String likelyKey(TargetShape shape) {
    return shape.keyChoices().stream()
        .filter(column -> column.named("id") || column.named("uuid"))
        .map(Column::name)
        .findFirst()
        .orElse("");
  }

  /** The columns that can be made out so far. A save reports what is wrong with the others. */
  private static List<Column> columnsToCreate(TableForm form, SourceShape source) {
    Map<String, Column> columns = new LinkedHashMap<>();
    Stream.concat(source.columns().stream(), declared(form))
        .forEach(column -> columns.put(Column.fold(column.name()), column));
    return List.copyOf(columns.values());
  }

  private static Stream<Column> declared(TableForm form) {
    try {
      return form.columns().stream()
          .filter(Objects::nonNull)
          .flatMap(
              column ->
                  Type.named(Texts.orEmpty(column.type()).split("[(<]", 2)[0])
                      .map(type -> Column.of(Texts.orEmpty(column.name()), type))
                      .stream());
    } catch (RefusedException unfinishedJson) {
      return Stream.empty();
    }
  }

  static Map<String, String> options(String prompt, List<String> values) {
    Map<String, String> options = new LinkedHashMap<>(Map.of("", prompt));
    values.forEach(value -> options.put(value, value));
    return options;
  }
}
