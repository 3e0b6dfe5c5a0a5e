package dev.lopper.table;

import dev.lopper.change.ColumnHasher;
import dev.lopper.schema.Column;
import dev.lopper.schema.Partitioning;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Checks the allow-list and the hashed columns against the target. */
record PrivacyRules(ValidationProblems problems, Proposal proposal) {
  private static final String COLUMNS = "hashing.columns";
  private static final String SECRET = "hashing.secret";
  private static final int SHORTEST_GOOD_SECRET = 16;

  /** What needs neither the source nor the target. */
  static void checkAlone(ValidationProblems problems, TableRequest request) {
    if (request.includedColumns() != null && request.includedColumns().isEmpty()) {
      problems.error(
          "includedColumns", "List the columns to replicate, or leave this out to replicate all.");
    }
    Hashing.Request hashing = request.hashing();
    if (hashing == null) {
      return;
    }
    if (hashing.columns() == null || hashing.columns().isEmpty()) {
      problems.error(COLUMNS, "Name the columns to hash.");
    }
    if (hashing.secret() != null && hashing.secret().length() < SHORTEST_GOOD_SECRET) {
      problems.warn(
          SECRET,
          "Whoever guesses the secret can test values against the hashes. Use 16 or more random characters.");
    }
  }

  static void checkSecret(ValidationProblems problems, TableRequest request, boolean known) {
    if (request.hashing() != null && !known) {
      problems.error(SECRET, "Give the secret to hash with.");
    }
  }

  void check(@Nullable TableSettings before) {
    TableSettings settings = proposal.settings();

    for (String name : settings.hashedColumns()) {
      Optional<Column> column = proposal.definition().column(name);
      if (column.isPresent()) {
        check(column.get());
      } else if (proposal.source().columns().isEmpty()
          && !settings.excludes(name)
          && !problems.failedAt("columns")) {
        unknown(
            name,
            settings.newColumns() == TableSettings.NewColumns.ADD
                || (before != null && before.hashes(name)));
      }
    }
  }

  private void unknown(String name, boolean mayCome) {
    String missing = "The table has no column '" + name + "' to hash. ";
    if (mayCome) {
      problems.warn(COLUMNS, missing + "Check that the name is right.");
    } else {
      problems.error(COLUMNS, missing + "Correct the name, or declare the column.");
    }
  }

  private void check(Column column) {
    Partitioning partitioning = proposal.definition().partitioning();
    Long longest = column.traits().maxLength();
    if (proposal.settings().isLoppers(column)
        || (partitioning != null && column.named(partitioning.column()))) {
      problems.error(
          COLUMNS,
          "'%s' cannot be hashed: it is a partition or metadata column.".formatted(column.name()));
    } else if (!ColumnHasher.fitsIn(column)) {
      problems.error(
          COLUMNS,
          "'%s' is %s in %s, and a hash needs a STRING of 64 characters. Drop that column in BigQuery first, or give another table."
              .formatted(
                  column.name(),
                  column.typeName() + (longest == null ? "" : "(" + longest + ")"),
                  proposal.definition().name()));
    }
  }
}
