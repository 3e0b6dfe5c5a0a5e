package dev.lopper.source;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.lopper.support.Texts;
import dev.lopper.table.ReplicatedTable;
import dev.lopper.table.SourceRef;
import dev.lopper.table.Tables;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.springframework.stereotype.Service;

/** Lists what a source has beside what is replicated. */
@Service
public class OfferedTables {
  private static final int LONGEST_NAME = 100;

  /** An offer, the name that it would get, and the tables that replicate it already. */
  public record Listed(
      @JsonUnwrapped Offer offer, String suggestedName, List<String> replicatedAs) {}

  private final Connectors connectors;
  private final Tables tables;

  OfferedTables(Connectors connectors, Tables tables) {
    this.connectors = connectors;
    this.tables = tables;
  }

  /** The table or topic that a table reads. */
  public static String originOf(ReplicatedTable table) {
    SourceRef source = Objects.requireNonNull(table.settings().source());
    return Objects.requireNonNullElse(source.table(), Texts.orEmpty(source.topic()));
  }

  public List<Listed> list(Source source) {
    List<Offer> offers = connectors.offers(source);
    Function<String, Optional<Offer>> named = byTypedName(offers, Offer::name);
    Map<Offer, List<String>> replicas = new HashMap<>();
    for (ReplicatedTable table : tables.fedBy(source.name())) {
      named
          .apply(originOf(table))
          .ifPresent(
              offer ->
                  replicas.computeIfAbsent(offer, first -> new ArrayList<>()).add(table.name()));
    }
    return offers.stream()
        .map(
            offer ->
                new Listed(
                    offer, nameFor(source, offer.name()), replicas.getOrDefault(offer, List.of())))
        .toList();
  }

  /** Asks the source once, and then finds its tables by the names that users type. */
  public Function<String, Optional<Listed>> finder(Source source) {
    return byTypedName(list(source), listed -> listed.offer().name());
  }

  /** Takes a name as it is written, or else in lower case, as SQL would. */
  private static <T> Function<String, Optional<T>> byTypedName(
      List<T> all, Function<T, String> name) {
    Map<String, T> byName = new HashMap<>();
    all.forEach(each -> byName.putIfAbsent(plain(name.apply(each)), each));
    return typed ->
        Optional.ofNullable(
            byName.getOrDefault(plain(typed), byName.get(plain(typed.toLowerCase(Locale.ROOT)))));
  }

  // Two underscores for the dot, so that a_b.c and a.b_c differ.
  public String nameFor(Source source, String origin) {
    String name = plain(origin).replace(".", "__").replaceAll("[^A-Za-z0-9_-]", "_");
    String free = tables.find(name).isPresent() ? source.name() + "_" + name : name;
    return free.substring(0, Math.min(free.length(), LONGEST_NAME));
  }

  private static String plain(String origin) {
    return origin.replace("\"", "").replaceFirst("^public\\.", "");
  }
}
