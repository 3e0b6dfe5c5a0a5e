package dev.lopper.bigquery;

import static dev.lopper.bigquery.BigQueryFailureException.translating;

import com.google.api.client.util.Data;
import com.google.api.services.bigquery.model.Dataset;
import com.google.api.services.bigquery.model.DatasetReference;
import com.google.api.services.bigquery.model.Table;
import com.google.api.services.bigquery.model.TableFieldSchema;
import com.google.api.services.bigquery.model.TableReference;
import com.google.api.services.bigquery.model.TimePartitioning;
import com.google.cloud.bigquery.spi.v2.BigQueryRpc;
import dev.lopper.schema.TableName;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;

/** Creates tables that take neither expiry nor collation from their dataset. */
record TableCreator(Destination destination, BigQueryRpc rest, NewTables newTables) {
  // BigQuery cannot create a table with "no expiry", only remove one afterwards. Until then these
  // override the dataset's defaults, so a failure between the two calls loses nothing.
  private static final Long DISTANT_TIME = Instant.parse("2999-01-01T00:00:00Z").toEpochMilli();
  private static final Long DISTANT_AGE = Duration.ofDays(365_000).toMillis();

  private static final String CASE_SENSITIVE = "";

  /**
   * Creates the dataset too, if need be. A table that exists is left as it is.
   *
   * @return the table as BigQuery made it, or empty if it existed
   */
  Optional<Table> create(Table table) {
    if (table.getView() == null) {
      table.setDefaultCollation(
          Objects.requireNonNullElse(table.getDefaultCollation(), CASE_SENSITIVE));
      nameCollations(table.getSchema().getFields());
    }
    TimePartitioning time = table.getTimePartitioning();
    boolean lasts = table.getExpirationTime() == null;
    boolean partitionsLast = time != null && time.getExpirationMs() == null;
    Table removal = new Table();
    TableReference name = table.getTableReference();
    Dataset defaults =
        lasts || partitionsLast ? dataset(name).orElseGet(Dataset::new) : new Dataset();
    if (lasts && defaults.getDefaultTableExpirationMs() != null) {
      table.setExpirationTime(DISTANT_TIME);
      removal.setExpirationTime(Data.NULL_LONG);
    }
    if (time != null && partitionsLast && defaults.getDefaultPartitionExpirationMs() != null) {
      removal.setTimePartitioning(time.clone().setExpirationMs(Data.NULL_LONG));
      time.setExpirationMs(DISTANT_AGE);
    }
    Optional<Table> created = insert(table);
    TableName known = new TableName(name.getProjectId(), name.getDatasetId(), name.getTableId());
    // One that existed may be as new: an earlier attempt, or another replica, may have made it.
    newTables.add(known);
    if (!removal.isEmpty() && (created.isPresent() || leftByEarlierAttempt(known))) {
      try {
        Table patched =
            newTables.retrying(known, () -> rest.patch(removal.setTableReference(name), Map.of()));
        return created.map(before -> patched);
      } catch (BigQueryFailureException failure) {
        created.ifPresent(halfMade -> drop(known, failure));
        throw failure;
      }
    }
    return created;
  }

  /** If this fails too, the next attempt finishes the table. */
  private void drop(TableName name, BigQueryFailureException cause) {
    try {
      translating(() -> rest.deleteTable(name.project(), name.dataset(), name.table()));
    } catch (BigQueryFailureException failure) {
      cause.addSuppressed(failure);
    }
  }

  private static void nameCollations(List<TableFieldSchema> fields) {
    for (TableFieldSchema field : fields) {
      if (field.getFields() != null) {
        nameCollations(field.getFields());
      } else if (field.getType().equals("STRING") && field.getCollation() == null) {
        field.setCollation(CASE_SENSITIVE);
      }
    }
  }

  private Optional<Dataset> dataset(TableReference name) {
    return Optional.ofNullable(
        translating(() -> rest.getDataset(name.getProjectId(), name.getDatasetId(), Map.of())));
  }

  /** Empty if there is no such table. */
  Optional<Table> find(TableName name) {
    try {
      Table table =
          newTables.retrying(
              name,
              () ->
                  Optional.ofNullable(
                          rest.getTable(name.project(), name.dataset(), name.table(), Map.of()))
                      .orElseThrow(
                          () ->
                              new BigQueryFailureException(
                                  FailureKind.NOT_FOUND, name + " does not exist.")));
      newTables.remove(name);
      return Optional.of(table);
    } catch (BigQueryFailureException failure) {
      failure.unless(FailureKind.NOT_FOUND);
      return Optional.empty();
    }
  }

  private boolean leftByEarlierAttempt(TableName name) {
    Table found = find(name).orElse(null);
    return found != null
        && (DISTANT_TIME.equals(found.getExpirationTime())
            || (found.getTimePartitioning() != null
                && DISTANT_AGE.equals(found.getTimePartitioning().getExpirationMs())));
  }

  private Optional<Table> insert(Table table) {
    try {
      return unlessItExists(() -> rest.create(table, Map.of()));
    } catch (BigQueryFailureException failure) {
      failure.unless(FailureKind.NOT_FOUND);
      TableReference name = table.getTableReference();
      Dataset dataset =
          new Dataset()
              .setDatasetReference(
                  new DatasetReference()
                      .setProjectId(name.getProjectId())
                      .setDatasetId(name.getDatasetId()))
              .setLocation(destination.location());
      unlessItExists(() -> rest.create(dataset, Map.of()));
      return unlessItExists(() -> rest.create(table, Map.of()));
    }
  }

  private static <T> Optional<T> unlessItExists(Supplier<T> creation) {
    try {
      return Optional.of(translating(creation));
    } catch (BigQueryFailureException failure) {
      failure.unless(FailureKind.DUPLICATE);
      return Optional.empty();
    }
  }
}
