package dev.lopper.lifecycle.web;

import dev.lopper.access.Requires;
import dev.lopper.access.Role;
import dev.lopper.bigquery.DestinationClient;
import dev.lopper.bigquery.DestinationClients;
import dev.lopper.lifecycle.TableLifecycle;
import dev.lopper.merge.index.KeyIndexes;
import dev.lopper.schema.LiveTable;
import dev.lopper.schema.Partitioning;
import dev.lopper.support.RefusedException;
import dev.lopper.support.RefusedException.Reason;
import dev.lopper.support.web.Forms;
import dev.lopper.table.MergePredicate;
import dev.lopper.table.Precondition;
import dev.lopper.table.ReplicatedTable;
import dev.lopper.table.TableSettings;
import dev.lopper.table.TableStates;
import dev.lopper.table.Tables;
import dev.lopper.table.web.TableForm;
import dev.lopper.table.web.TargetShape;
import jakarta.servlet.http.HttpServletResponse;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.http.HttpStatus;
import org.springframework.stereotype.Controller;
import org.springframework.ui.Model;
import org.springframework.util.MultiValueMap;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;

/** The form that holds the switch "Use a merge predicate". It always shows what is saved. */
@Controller
public class PredicateSwitch {
  private static final String CARD = "table/predicate :: card";
  private static final long TIMEOUT_SECONDS = 3;

  private final KeyIndexes indexes;
  private final Tables tables;
  private final TableLifecycle lifecycle;
  private final TableStates states;
  private final DestinationClients destinationClients;
  private final SimpleAsyncTaskExecutor looks = new SimpleAsyncTaskExecutor("look-at-target-");

  PredicateSwitch(
      Tables tables,
      TableLifecycle lifecycle,
      TableStates states,
      DestinationClients destinationClients,
      KeyIndexes indexes) {
    this.indexes = indexes;
    this.tables = tables;
    this.lifecycle = lifecycle;
    this.states = states;
    this.destinationClients = destinationClients;
    looks.setDaemon(true);
  }

  /** Adds what the form needs to a page, with the partitioning of the live table. */
  public void prefill(ReplicatedTable table, Model model) {
    TableSettings settings = table.settings();
    Optional<LiveTable> live =
        briefly(settings, client -> client.catalog().find(settings.targetIn(client)));
    TargetShape shape =
        TargetShape.of(
            live.or(() -> states.lastSeen(table.id()))
                .orElseThrow(() -> RefusedException.notFound("table", table.name())));
    MergePredicate saved = table.settings().mergePredicate();
    model.addAttribute("replicated", table);
    model.addAttribute("shape", shape);
    model.addAttribute("unseen", live.isEmpty());
    Partitioning partitioning = shape.partitioning();
    if (live.isPresent()
        && partitioning != null
        && settings.allowsKeyIndex(partitioning.column())) {
      priceKeyIndex(table, model);
    }
    model.addAttribute(
        "form",
        TableForm.EMPTY.with(
            MergePredicate.of(saved.enabled(), shape.partitioning(), saved.stable())));
  }

  /** Adds what building the key index would cost, unless the table has one or is empty. */
  public void priceKeyIndex(ReplicatedTable table, Model model) {
    if (!table.settings().wantsKeyIndex()) {
      briefly(table.settings(), client -> indexes.quote(client, table))
          .ifPresent(quote -> model.addAttribute("keyIndexPrice", quote));
    }
  }

  /** Answers only once the settings have been saved elsewhere. */
  @GetMapping("/tables/{name}/predicate")
  @Requires(Role.VIEWER)
  @Nullable String poll(
      @PathVariable String name,
      @RequestParam long seen,
      Model model,
      HttpServletResponse response) {
    ReplicatedTable table = tables.get(name);
    if (table.version() == seen) {
      response.setStatus(HttpServletResponse.SC_NO_CONTENT);
      return null;
    }
    prefill(table, model);
    return CARD;
  }

  @PostMapping("/tables/{name}/predicate")
  @Requires(Role.EDITOR)
  String save(
      @PathVariable String name,
      @RequestParam long version,
      @RequestParam MultiValueMap<String, String> posted,
      Model model,
      HttpServletResponse response) {
    ReplicatedTable table = tables.get(name);
    TableForm typed =
        TableForm.of(table.settings())
            .with(new MergePredicate(false, null, null, null, stable(table)))
            .typed(posted);
    try {
      prefill(
          lifecycle.saveSettingsOnly(name, typed.toRequest(), Precondition.atVersion(version)),
          model);
      model.addAttribute("saved", true);
      response.setHeader("HX-Trigger-After-Settle", "table-changed");
    } catch (RefusedException refusal) {
      prefill(tables.get(name), model);
      Forms.refuse(refusal, model, response);
      if (refusal.reason() != Reason.PRECONDITION_FAILED) {
        boolean enabled = table.settings().mergePredicate().enabled();
        model.addAttribute("form", typed.with(TableForm.ENABLED, enabled));
        // The page would not swap in the 502 of an outage, and the switch would stay flipped.
        response.setStatus(HttpStatus.UNPROCESSABLE_CONTENT.value());
      }
    }
    return CARD;
  }

  private static boolean stable(ReplicatedTable table) {
    return table.settings().mergePredicate().stable();
  }

  /** Gives up soon, because this page is most needed while BigQuery is not answering. */
  private <T> Optional<T> briefly(
      TableSettings settings, Function<DestinationClient, Optional<T>> question) {
    return CompletableFuture.supplyAsync(
            () -> question.apply(destinationClients.open(settings.destination())), looks)
        .orTimeout(TIMEOUT_SECONDS, TimeUnit.SECONDS)
        .exceptionally(failure -> Optional.empty())
        .join();
  }
}
