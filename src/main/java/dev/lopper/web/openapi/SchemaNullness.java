package dev.lopper.web.openapi;

import io.swagger.v3.oas.models.OpenAPI;
import io.swagger.v3.oas.models.Operation;
import io.swagger.v3.oas.models.media.Schema;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Makes the OpenAPI document say truly which fields may be null or absent. */
final class SchemaNullness {
  private final OpenAPI api;
  private final Set<String> requests = new HashSet<>();

  private SchemaNullness(OpenAPI api) {
    this.api = api;
  }

  static void correct(OpenAPI api) {
    SchemaNullness nullness = new SchemaNullness(api);
    api.getPaths().values().stream()
        .flatMap(path -> path.readOperations().stream())
        .map(Operation::getRequestBody)
        .filter(Objects::nonNull)
        .flatMap(body -> body.getContent().values().stream())
        .forEach(content -> nullness.noteRequest(content.getSchema()));
    api.getComponents().getSchemas().forEach(nullness::correct);
  }

  private void noteRequest(@Nullable Schema<?> schema) {
    if (schema == null) {
      return;
    }
    String reference = schema.get$ref();
    if (reference != null) {
      String name = reference.substring(reference.lastIndexOf('/') + 1);
      if (requests.add(name)) {
        noteRequest(api.getComponents().getSchemas().get(name));
      }
    }
    noteRequest(schema.getItems());
    if (schema.getOneOf() != null) {
      schema.getOneOf().forEach(this::noteRequest);
    }
    if (schema.getProperties() != null) {
      schema.getProperties().values().forEach(this::noteRequest);
    }
  }

  private void correct(String name, Schema<?> schema) {
    if (schema.getProperties() == null) {
      return;
    }
    for (Map.Entry<String, ?> field : schema.getProperties().entrySet()) {
      Schema<?> value = (Schema<?>) field.getValue();
      Set<String> types = Objects.requireNonNullElse(value.getTypes(), Set.of());
      if (schema.getRequired() != null && schema.getRequired().contains(field.getKey())) {
        // Nullable in Java only so that its absence can be refused in good words.
        if (types.contains("null")) {
          value.setTypes(new HashSet<>(types));
          value.getTypes().remove("null");
        }
      } else if (types.contains("null")) {
        // A value must satisfy both the type and the list, and the generator adds null to the type.
        if (value.getEnum() != null && value.getEnum().stream().noneMatch(Objects::isNull)) {
          value.addEnumItemObject(null);
        }
      } else if (!requests.contains(name) && (!types.isEmpty() || value.get$ref() != null)) {
        schema.addRequiredItem(field.getKey());
      }
    }
  }
}
