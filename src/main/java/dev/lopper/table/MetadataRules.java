package dev.lopper.table;

import dev.lopper.change.Deletes;
import dev.lopper.schema.Column;
import dev.lopper.schema.MetadataColumns;
import dev.lopper.schema.Partitioning;
import dev.lopper.schema.TableDefinition;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Checks that each metadata column can be Lopper's to write. */
record MetadataRules(ValidationProblems problems, MetadataColumns metadata) {
  /** {@code replicated} are the source's columns that are not excluded. */
  void checkNames(List<Column> replicated) {
    Set<String> taken = new HashSet<>();
    metadata
        .byField()
        .forEach(
            (field, column) -> {
              String name = column.name();
              Column.faultInName(name).ifPresent(fault -> error(field, fault));
              if (!taken.add(Column.fold(name))) {
                error(
                    field,
                    "'" + name + "' is the name of another metadata column. Give each its own.");
              } else if (replicated.stream().anyMatch(each -> each.named(name))) {
                error(
                    field,
                    "The source has a column '"
                        + name
                        + "'. Choose another name, or exclude that column.");
              }
            });
  }

  void check(TableSettings settings, TableDefinition target) {
    Partitioning partitioning = target.partitioning();
    metadata
        .byField()
        .forEach(
            (field, wanted) -> {
              Column actual = target.column(wanted.name()).orElse(wanted);
              if (settings.inKey(wanted)
                  || (partitioning != null && wanted.named(partitioning.column()))) {
                error(
                    field,
                    "'%s' is a key or partition column, so Lopper cannot set it on every write."
                        .formatted(wanted.name()));
              } else if (!actual.typeName().equals(wanted.typeName())) {
                error(
                    field,
                    "'%s' is %s, and must be %s. Choose another name."
                        .formatted(actual.name(), actual.typeName(), wanted.typeName()));
              }
            });
    if (metadata.deleted() != null && settings.deletes() == Deletes.HARD) {
      problems.warn(
          "metadataColumns.deleted",
          "Deletes remove their rows, so Lopper never sets '%s' to true. Make deletes soft to keep them."
              .formatted(metadata.deleted()));
    }
  }

  private void error(String field, String message) {
    problems.error("metadataColumns." + field, message);
  }
}
