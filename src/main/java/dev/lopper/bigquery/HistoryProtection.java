package dev.lopper.bigquery;

import com.google.api.services.bigquery.model.Table;
import com.google.api.services.bigquery.model.TableFieldSchema;
import com.google.api.services.bigquery.model.TableSchema;
import dev.lopper.schema.Column;
import dev.lopper.schema.Columns;
import dev.lopper.schema.TableDefinition;
import dev.lopper.schema.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/**
 * Gives a history the encryption key, policy tags and row access policies of its target. Users read
 * a history, so unlike a staging table it cannot be put where only Lopper has access.
 */
public final class HistoryProtection {
  private final Catalog catalog;
  private final TableCreator creator;
  private final SecurityCalls calls;

  HistoryProtection(Catalog catalog, TableCreator creator, SecurityCalls calls) {
    this.catalog = catalog;
    this.creator = creator;
    this.calls = calls;
  }

  /**
   * Creates it with the target's key, and says false if it existed. No row may be loaded before
   * {@link #extend} has succeeded.
   */
  public boolean create(TableName target, TableDefinition history) {
    return creator
        .create(
            TableModels.model(history)
                .setEncryptionConfiguration(TableModels.encryption(catalog.existing(target))))
        .isPresent();
  }

  /** Adds the columns and the protection that a history lacks, or throws. It takes none away. */
  public void extend(TableName target, TableName history, List<Column> columns) {
    Table original = catalog.existing(target);
    Table stored = catalog.existing(history);
    if (TableModels.encryption(original) != null
        && !Objects.equals(TableModels.encryption(original), TableModels.encryption(stored))) {
      throw unprotected("%s does not have the encryption key of %s.".formatted(history, target));
    }
    extendFields(original, stored, history, columns);
    TableDefinition mirror = TableModels.read(target, original).definition();
    if (calls.hasRowPolicies(mirror)) {
      copyRowPolicies(target, history);
    }
  }

  private void extendFields(Table original, Table stored, TableName history, List<Column> columns) {
    PolicyTags before = PolicyTags.of(stored);
    List<Column> lacking =
        Columns.of(TableModels.read(history, stored).definition().columns()).lacking(columns);
    List<TableFieldSchema> fields = new ArrayList<>(stored.getSchema().getFields());
    fields.addAll(TableModels.fields(lacking));
    Table extended =
        new Table()
            .setSchema(new TableSchema().setFields(PolicyTags.of(original).appliedTo(fields)));
    PolicyTags after = PolicyTags.of(extended);
    try {
      if (!after.equals(before)) {
        catalog.patch(history, extended);
      } else if (!lacking.isEmpty()) {
        catalog.addColumns(history, lacking);
      }
    } catch (BigQueryFailureException failure) {
      throw !after.equals(before)
          ? unprotected(
              "Lopper may not give %s the policy tags of its target, which needs bigquery.tables.setCategory. %s"
                  .formatted(history, failure.unless(FailureKind.DENIED).detail()))
          : failure;
    }
  }

  private void copyRowPolicies(TableName target, TableName history) {
    try {
      Set<SecurityCalls.RowPolicy> wanted = calls.rowPolicies(target);
      Set<SecurityCalls.RowPolicy> present = calls.rowPolicies(history);
      // Each policy shows more rows, so one that the target lacks is a leak.
      if (!wanted.containsAll(present)) {
        throw unprotected(
            "%s has row access policies that %s lacks. Drop or replace them."
                .formatted(history, target));
      }
      wanted.stream()
          .filter(policy -> !present.contains(policy))
          .forEach(policy -> calls.add(history, policy));
    } catch (BigQueryFailureException failure) {
      throw failure.kind() == FailureKind.DENIED || failure.kind() == FailureKind.INVALID
          ? unprotected(
              "%s has row access policies, which Lopper cannot give to its history. %s"
                  .formatted(target, failure.detail()))
          : failure;
    }
  }

  private static BigQueryFailureException unprotected(String why) {
    return new BigQueryFailureException(FailureKind.UNPROTECTED_HISTORY, why);
  }
}
