package dev.lopper.source;

import dev.lopper.support.FieldProblem;
import dev.lopper.support.RefusedException;
import dev.lopper.support.RefusedException.Reason;
import dev.lopper.support.Texts;
import dev.lopper.table.SourceRef;
import dev.lopper.table.SourceShape;
import dev.lopper.table.TableRequest;
import java.util.List;
import java.util.Optional;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.stereotype.Service;

/** Puts a question about a source to the connector of its type. */
@Service
public class Connectors {
  private final Sources sources;
  private final ObjectProvider<SourceConnector> connectors;

  Connectors(Sources sources, ObjectProvider<SourceConnector> connectors) {
    this.sources = sources;
    this.connectors = connectors;
  }

  SourceConnector of(Source source) {
    SourceType type = source.settings().type();
    return connectors.stream()
        .filter(connector -> connector.type() == type)
        .findFirst()
        .orElseThrow(() -> new SourceException("There is no connector for " + type.label() + "."));
  }

  public List<Finding> preflight(Source source) {
    try {
      return of(source).preflight(source);
    } catch (SourceException failure) {
      return List.of(Finding.error("Connection", failure.explanation(), null));
    }
  }

  public List<Offer> offers(Source source) {
    try {
      return of(source).offers(source);
    } catch (SourceException failure) {
      throw RefusedException.of(Reason.UPSTREAM, failure.explanation());
    }
  }

  public SourceShape describe(SourceRef reference, TableRequest request) {
    String name = Texts.orEmpty(reference.name());
    Optional<Source> found = sources.find(name);
    if (found.isEmpty()) {
      return faulty(
          "source.name",
          name.isEmpty() ? "Name the source." : "There is no source named '" + name + "'.");
    }
    Source source = found.get();
    boolean kafka = source.settings().type() == SourceType.KAFKA;
    String wanted = kafka ? "topic" : "table";
    if (Texts.orNull(kafka ? reference.topic() : reference.table()) == null
        || Texts.orNull(kafka ? reference.table() : reference.topic()) != null) {
      return faulty(
          "source." + wanted,
          "'%s' is a %s source. Give its %s, and no %s."
              .formatted(
                  name, source.settings().type().label(), wanted, kafka ? "table" : "topic"));
    }
    try {
      return of(source).describe(source, reference, request);
    } catch (SourceException failure) {
      return faulty("source.name", failure.explanation());
    }
  }

  private static SourceShape faulty(String field, String message) {
    return new SourceShape(
        List.of(), List.of(), List.of(new FieldProblem(field, message)), List.of());
  }
}
