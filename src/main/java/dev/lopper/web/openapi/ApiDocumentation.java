package dev.lopper.web.openapi;

import dev.lopper.support.web.SentBody;
import io.swagger.v3.oas.models.Components;
import io.swagger.v3.oas.models.OpenAPI;
import io.swagger.v3.oas.models.Operation;
import io.swagger.v3.oas.models.PathItem;
import io.swagger.v3.oas.models.PathItem.HttpMethod;
import io.swagger.v3.oas.models.Paths;
import io.swagger.v3.oas.models.headers.Header;
import io.swagger.v3.oas.models.info.Info;
import io.swagger.v3.oas.models.media.ArraySchema;
import io.swagger.v3.oas.models.media.Content;
import io.swagger.v3.oas.models.media.IntegerSchema;
import io.swagger.v3.oas.models.media.MediaType;
import io.swagger.v3.oas.models.media.ObjectSchema;
import io.swagger.v3.oas.models.media.Schema;
import io.swagger.v3.oas.models.media.StringSchema;
import io.swagger.v3.oas.models.parameters.Parameter;
import io.swagger.v3.oas.models.responses.ApiResponse;
import io.swagger.v3.oas.models.responses.ApiResponses;
import io.swagger.v3.oas.models.security.SecurityRequirement;
import io.swagger.v3.oas.models.security.SecurityScheme;
import io.swagger.v3.oas.models.servers.Server;
import io.swagger.v3.oas.models.tags.Tag;
import java.util.Comparator;
import java.util.List;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.springdoc.core.customizers.GlobalOpenApiCustomizer;
import org.springframework.stereotype.Component;

/** Adds to the OpenAPI document what holds for every route: the token, and the problem replies. */
@Component
class ApiDocumentation implements GlobalOpenApiCustomizer {
  private static final String DESCRIPTION =
      """
      Keeps partitioned BigQuery tables in step with their sources.

      Send a token as `Authorization: Bearer TOKEN`; an admin creates one under Access. \
      PUT creates (201) or replaces (200), and can be repeated. A list is `{items, next}`: pass \
      `next` as `cursor` to get the following part. Enum values are read in any letter case. \
      A later release may add fields and enum values to a reply, and takes none away. \
      Apart from pushed changes, a body holds at most %d MiB."""
          .formatted(SentBody.MAX_TEXT_MEBIBYTES);

  @Override
  public void customise(OpenAPI api) {
    api.info(new Info().title("Lopper").version("v1").description(DESCRIPTION));
    // Relative, so that it also holds behind a proxy.
    api.setServers(List.of(new Server().url("/")));
    if (api.getComponents() == null) {
      api.setComponents(new Components());
    }
    api.schemaRequirement(
        "token", new SecurityScheme().type(SecurityScheme.Type.HTTP).scheme("bearer"));
    api.setSecurity(List.of(new SecurityRequirement().addList("token")));
    SchemaNullness.correct(api);
    api.schema("Problem", problemSchema());
    api.getComponents().setSchemas(new TreeMap<>(api.getComponents().getSchemas()));
    if (api.getTags() != null) {
      api.setTags(api.getTags().stream().sorted(Comparator.comparing(Tag::getName)).toList());
    }
    Paths sorted = new Paths();
    sorted.putAll(new TreeMap<>(api.getPaths()));
    api.setPaths(sorted);
    api.getPaths()
        .forEach(
            (path, item) ->
                item.readOperationsMap()
                    .forEach((method, operation) -> addReplies(path, item, method, operation)));
  }

  private static void addReplies(
      String path, PathItem item, HttpMethod method, Operation operation) {
    ApiResponses replies = operation.getResponses();
    boolean creates = method == HttpMethod.PUT && path.endsWith("}");
    ApiResponse usual = replies.get("200");
    if (usual != null) {
      describeFile(path, usual);
      if (creates) {
        usual.setDescription("Replaced");
        replies.putIfAbsent(
            "201", new ApiResponse().description("Created").content(usual.getContent()));
      }
    }
    if (method != HttpMethod.DELETE && isConditional(item.getPut())) {
      replies.values().forEach(reply -> addHeader(reply, "ETag", "The version, for `If-Match`"));
    }
    addProblems(path.contains("{") && !creates, operation);
    // A route that declares a failure of its own would be shown with its usual reply's schema.
    replies.forEach(
        (status, reply) -> {
          if (!status.startsWith("2") && !status.startsWith("3")) {
            reply.setContent(problemContent());
          }
        });
    ApiResponses sorted = new ApiResponses();
    sorted.putAll(new TreeMap<>(replies));
    operation.setResponses(sorted);
  }

  /** A route that streams a file returns nothing from which the generator could tell. */
  private static void describeFile(String path, ApiResponse reply) {
    if (path.endsWith(".csv")) {
      reply.setContent(new Content().addMediaType("text/csv", new MediaType()));
    }
    if (reply.getContent() != null) {
      reply
          .getContent()
          .forEach(
              (type, content) -> {
                if (!type.equals("application/json")) {
                  content.setSchema(new StringSchema());
                }
              });
    }
  }

  private static void addProblems(boolean needsName, Operation operation) {
    ApiResponses replies = operation.getResponses();
    addProblem(replies, "401", "No valid token");
    addProblem(replies, "403", "The token's role does not allow this");
    if (needsName) {
      addProblem(replies, "404", "Nothing has this name");
    }
    if (isConditional(operation)) {
      addProblem(replies, "412", "The stored version is not the expected one");
    }
    if (operation.getRequestBody() != null) {
      addProblem(replies, "400", "The body cannot be read");
      addProblem(replies, "413", "The body is too large");
    }
    if (operation.getRequestBody() != null
        || takes(operation, parameter -> parameter.getIn().equals("query"))) {
      addProblem(replies, "422", "Invalid; `errors` names each field");
    }
    addHeader(
        replies.computeIfAbsent("429", none -> new ApiResponse().description("Try again later")),
        "Retry-After",
        "Seconds to wait");
    addProblem(
        replies, "default", "Any other failure, such as 409 if the present state forbids it");
  }

  private static boolean isConditional(@Nullable Operation operation) {
    return takes(operation, parameter -> parameter.getName().equals("If-Match"));
  }

  private static boolean takes(@Nullable Operation operation, Predicate<Parameter> wanted) {
    return operation != null
        && operation.getParameters() != null
        && operation.getParameters().stream().anyMatch(wanted);
  }

  private static void addHeader(ApiResponse reply, String name, String description) {
    reply.addHeaderObject(name, new Header().description(description).schema(new StringSchema()));
  }

  private static void addProblem(ApiResponses replies, String status, String description) {
    replies.putIfAbsent(status, new ApiResponse().description(description));
  }

  private static Content problemContent() {
    return new Content()
        .addMediaType(
            "application/problem+json", new MediaType().schema(new Schema<>().$ref("Problem")));
  }

  /** The generator would describe ProblemDetail's Java fields, not the document that is sent. */
  private static Schema<?> problemSchema() {
    Schema<?> problem = new ObjectSchema();
    for (String text : List.of("type", "title", "detail", "instance")) {
      problem.addProperty(text, new StringSchema()).addRequiredItem(text);
    }
    return problem
        .addProperty("status", new IntegerSchema())
        .addRequiredItem("status")
        .addProperty("errors", new ArraySchema().items(new Schema<>().$ref("FieldProblem")));
  }
}
