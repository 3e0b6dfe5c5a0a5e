package dev.lopper.table;

import dev.lopper.bigquery.ResourceNames;
import dev.lopper.schema.TableName;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;

/** Reads a target's dataset and table, also as pasted whole from SQL, the console or bq. */
public final class TargetNames {
  private static final int LONGEST_PATH = 2_500;
  private static final Pattern BRACKETED = Pattern.compile("\\[(.*)]|\"(.*)\"");

  private final String project;
  private final ValidationProblems problems;

  TargetNames(String project, ValidationProblems problems) {
    this.project = project;
    this.problems = problems;
  }

  /** Whether a dataset as it was typed, perhaps in quotes or after its project, has this name. */
  public static boolean namesDataset(String typed, String dataset) {
    return unquoted(typed).replaceFirst(".*[.:]", "").equals(dataset);
  }

  /** Empty if it has found an error. */
  Optional<TableName> read(String typedDataset, String typedTable) {
    String dataset = withinProject(unquoted(typedDataset));
    String path = unquoted(typedTable);
    int dot = path.lastIndexOf('.');
    String table = path.substring(dot + 1);
    if (dot >= 0) {
      String named = withinProject(path.substring(0, dot));
      if (!ResourceNames.dataset(named) || (!dataset.isEmpty() && !dataset.equals(named))) {
        problems.error(
            "table",
            "'%s' is not in %s. Give the table's name alone, or choose the destination and dataset that it is in."
                .formatted(path, dataset.isEmpty() ? project : project + "." + dataset));
        return Optional.empty();
      }
      dataset = named;
    }
    if (dataset.contains(".") || dataset.contains(":")) {
      problems.error(
          "dataset",
          "'%s' is not a dataset of %s, the destination's project. Give the dataset's name alone."
              .formatted(typedDataset, project));
    } else if (!ResourceNames.dataset(dataset)) {
      problems.error("dataset", "Name the dataset, with only letters, digits and '_'.");
    }
    if (!ResourceNames.table(table)) {
      problems.error("table", "Name the table, with only letters, digits, spaces, '_' and '-'.");
    }
    return problems.failed()
        ? Optional.empty()
        : Optional.of(new TableName(project, dataset, table));
  }

  /** Quotes may enclose the whole path, or any of its parts. Others stay, and are refused later. */
  private static String unquoted(String typed) {
    if (typed.length() > LONGEST_PATH) {
      return typed;
    }
    String path = typed.replaceFirst("\\s*;$", "");
    if (BRACKETED.matcher(path).matches()) {
      path = path.substring(1, path.length() - 1);
    }
    return path.replaceAll("(^|[.:])\\s*`([^`]*)`\\s*(?=$|[.:])", "$1$2")
        .replaceAll("\\s*([.:])\\s*", "$1")
        .strip();
  }

  // A project's ID is in lower case, and an old one may itself hold a dot and a colon.
  private String withinProject(String path) {
    String lower = path.toLowerCase(Locale.ROOT).replace(':', '.');
    return lower.startsWith(project.replace(':', '.') + ".")
        ? path.substring(project.length() + 1)
        : path;
  }
}
