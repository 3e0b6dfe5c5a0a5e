package dev.lopper.bigquery;

import com.google.api.services.bigquery.model.Table;
import com.google.api.services.bigquery.model.TableFieldSchema;
import dev.lopper.schema.Column;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What restricts or masks a table's columns: policy tags, data policies and governance tags.
 *
 * @param byPath those attributes of each field that has any, under a path such as {@code a.b}
 */
record PolicyTags(Map<String, Map<String, Object>> byPath) {
  private static final List<String> ATTRIBUTES =
      List.of("policyTags", "dataPolicies", "dataPolicyList", "dataGovernanceTagsInfo");

  static PolicyTags of(Table table) {
    Map<String, Map<String, Object>> byPath = new HashMap<>();
    collect("", table.getSchema() == null ? null : table.getSchema().getFields(), byPath);
    return new PolicyTags(Map.copyOf(byPath));
  }

  private static void collect(
      String parent,
      @Nullable List<TableFieldSchema> fields,
      Map<String, Map<String, Object>> byPath) {
    if (fields == null) {
      return;
    }
    for (TableFieldSchema field : fields) {
      String path = parent + Column.fold(field.getName());
      for (String attribute : ATTRIBUTES) {
        if (holdsAnything(field.get(attribute))) {
          byPath.computeIfAbsent(path, key -> new HashMap<>()).put(attribute, field.get(attribute));
        }
      }
      collect(path + ".", field.getFields(), byPath);
    }
  }

  // A column whose tag was removed can keep an empty list.
  private static boolean holdsAnything(@Nullable Object value) {
    if (value instanceof Map<?, ?> members) {
      return members.values().stream().anyMatch(PolicyTags::holdsAnything);
    }
    return value instanceof Collection<?> items ? !items.isEmpty() : value != null;
  }

  boolean any() {
    return !byPath.isEmpty();
  }

  /** The folded names of the columns that are tagged, or have a field that is. */
  Set<String> columns() {
    return byPath.keySet().stream()
        .map(path -> path.split("\\.", 2)[0])
        .collect(Collectors.toSet());
  }

  List<String> among(List<Column> candidates) {
    Set<String> tagged = columns();
    return candidates.stream()
        .map(Column::name)
        .filter(name -> tagged.contains(Column.fold(name)))
        .toList();
  }

  /** Tags the fields that have the same names. */
  List<TableFieldSchema> appliedTo(List<TableFieldSchema> fields) {
    apply("", fields);
    return fields;
  }

  private void apply(String parent, List<TableFieldSchema> fields) {
    for (TableFieldSchema field : fields) {
      String path = parent + Column.fold(field.getName());
      // Only a leaf can be tagged, so the bounds of a staged RANGE get the range's tags.
      for (TableFieldSchema leaf : Objects.requireNonNullElse(field.getFields(), List.of(field))) {
        byPath.getOrDefault(path, Map.of()).forEach(leaf::set);
      }
      if (field.getFields() != null) {
        apply(path + ".", field.getFields());
      }
    }
  }
}
