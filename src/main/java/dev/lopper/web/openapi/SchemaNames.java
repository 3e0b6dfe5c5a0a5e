package dev.lopper.web.openapi;

import com.fasterxml.jackson.core.type.ResolvedType;
import dev.lopper.source.SourceJson;
import dev.lopper.source.SourceSettings;
import io.swagger.v3.core.converter.AnnotatedType;
import io.swagger.v3.core.converter.ModelConverter;
import io.swagger.v3.core.converter.ModelConverterContext;
import io.swagger.v3.oas.models.media.JsonSchema;
import io.swagger.v3.oas.models.media.Schema;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import org.springframework.stereotype.Component;
import tools.jackson.databind.JsonNode;

/**
 * Gives each type a schema of its own, whose name depends on no other type: generated clients make
 * classes of these names. The generator goes by simple names, so two features' {@code Status} would
 * share one. It would also describe a JSON tree by its Java getters.
 */
@Component
class SchemaNames implements ModelConverter {
  private static final String ROOT = "dev.lopper.";

  private final Map<String, Class<?>> owners = new ConcurrentHashMap<>();

  @Override
  public @Nullable Schema<?> resolve(
      AnnotatedType type, ModelConverterContext context, Iterator<ModelConverter> chain) {
    if (rawClass(type.getType()) == SourceSettings.class) {
      // Every kind of source shares one flat schema.
      type.setType(SourceJson.class);
    }
    Class<?> raw = rawClass(type.getType());
    if (JsonNode.class.isAssignableFrom(raw)) {
      return new JsonSchema();
    }
    if (type.getName() == null && raw.getName().startsWith(ROOT) && !raw.isEnum()) {
      type.setName(nameOf(type.getType()));
    }
    return chain.hasNext() ? chain.next().resolve(type, context, chain) : null;
  }

  private String nameOf(Type type) {
    Class<?> raw = rawClass(type);
    String name = plainName(raw);
    Class<?> owner = owners.computeIfAbsent(name, unclaimed -> raw);
    if (!owner.equals(raw)) {
      throw new IllegalStateException(
          "%s and %s would share the schema %s. Give the newer one a name with @Schema."
              .formatted(owner.getName(), raw.getName(), name));
    }
    return name + arguments(type).stream().map(this::nameOf).collect(Collectors.joining());
  }

  /** One word, such as {@code Item}, says little without the type that it is nested in. */
  private static String plainName(Class<?> type) {
    var declared = type.getAnnotation(io.swagger.v3.oas.annotations.media.Schema.class);
    if (declared != null && !declared.name().isEmpty()) {
      return declared.name();
    }
    String name = type.getSimpleName();
    Class<?> outer = type.getEnclosingClass();
    return outer != null && name.matches("[A-Z][a-z]*")
        ? plainName(outer).replaceFirst("Routes$", "") + name
        : name;
  }

  private static Class<?> rawClass(Type type) {
    return type instanceof ResolvedType resolved
        ? resolved.getRawClass()
        : ResolvableType.forType(type).toClass();
  }

  private static List<Type> arguments(Type type) {
    if (type instanceof ResolvedType resolved) {
      return IntStream.range(0, resolved.containedTypeCount())
          .mapToObj(index -> (Type) resolved.containedType(index))
          .toList();
    }
    return type instanceof ParameterizedType generic
        ? List.of(generic.getActualTypeArguments())
        : List.of();
  }
}
