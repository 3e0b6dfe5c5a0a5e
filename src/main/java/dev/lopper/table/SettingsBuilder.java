package dev.lopper.table;

import dev.lopper.support.StoredJson;
import dev.lopper.support.Texts;
import java.lang.reflect.RecordComponent;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/**
 * Builds a {@link TableRequest} or {@link TableSettings} from either, or from stored JSON. Fields
 * go by their names in the API, such as {@code mergePredicate.column}. Those that a caller does not
 * name are copied, so a new setting needs no code to carry it along.
 */
public final class SettingsBuilder {
  private static final JsonMapper JSON =
      JsonMapper.builder()
          .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
          .disable(DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES)
          .build();
  private static final Set<String> NAMES =
      Stream.of(TableRequest.class.getRecordComponents())
          .map(RecordComponent::getName)
          .collect(Collectors.toSet());

  private final ObjectNode fields;

  private SettingsBuilder(ObjectNode fields) {
    this.fields = fields;
  }

  public static SettingsBuilder empty() {
    return new SettingsBuilder(JSON.createObjectNode());
  }

  public static SettingsBuilder from(TableRequest request) {
    return new SettingsBuilder(JSON.valueToTree(request));
  }

  public static SettingsBuilder from(TableSettings settings) {
    return new SettingsBuilder(JSON.valueToTree(settings));
  }

  static SettingsBuilder fromStored(String json) {
    return new SettingsBuilder(StoredJson.read(json, ObjectNode.class));
  }

  /** Null leaves the field unset. */
  public SettingsBuilder with(String field, @Nullable Object value) {
    String[] path = field.split("\\.", 2);
    Assert.isTrue(NAMES.contains(path[0]), () -> "There is no setting " + field);
    String name = path[path.length - 1];
    if (value != null) {
      (path.length == 1 ? fields : fields.withObjectProperty(path[0]))
          .set(name, JSON.valueToTree(value));
    } else if ((path.length == 1 ? fields : fields.get(path[0])) instanceof ObjectNode parent) {
      parent.remove(name);
    }
    return this;
  }

  SettingsBuilder without(String... unset) {
    Stream.of(unset).forEach(field -> with(field, null));
    return this;
  }

  /** Trims each text outside a list, and unsets those that are blank. */
  SettingsBuilder trimmed() {
    trim(fields);
    return this;
  }

  private static void trim(JsonNode object) {
    object.forEachEntry(
        (name, value) -> {
          if (value.isString()) {
            ((ObjectNode) object).put(name, Texts.orNull(value.asString()));
          } else {
            trim(value);
          }
        });
  }

  public TableRequest toRequest() {
    return JSON.treeToValue(fields, TableRequest.class);
  }

  public TableSettings toSettings() {
    return JSON.treeToValue(fields, TableSettings.class);
  }

  String toStored() {
    return StoredJson.write(fields);
  }
}
