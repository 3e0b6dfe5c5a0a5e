package dev.lopper.operation.web;

import dev.lopper.access.Requires;
import dev.lopper.access.Role;
import dev.lopper.operation.Operations;
import dev.lopper.operation.repartition.RepartitionRequest;
import dev.lopper.operation.repartition.Repartitions;
import dev.lopper.schema.Column;
import dev.lopper.schema.Granularity;
import dev.lopper.schema.Partitioning;
import dev.lopper.schema.TableDefinition;
import dev.lopper.schema.Type;
import dev.lopper.support.RefusedException;
import dev.lopper.support.Texts;
import dev.lopper.support.web.Forms;
import dev.lopper.table.ReplicatedTable;
import dev.lopper.table.TableRequest;
import dev.lopper.table.TableStates;
import dev.lopper.table.Tables;
import jakarta.servlet.http.HttpServletResponse;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Controller;
import org.springframework.ui.Model;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;

@Controller
@RequestMapping("/tables/{name}/repartition")
@Requires(Role.VIEWER)
class RepartitionPages {
  /** The form's fields. Those of the other kind of column may be left over from before. */
  public record RepartitionForm(
      @Nullable String column,
      @Nullable Granularity granularity,
      @Nullable Long start,
      @Nullable Long end,
      @Nullable Long interval,
      @Nullable Integer keepDays) {

    RepartitionRequest toRequest(boolean byRange) {
      return byRange
          ? new RepartitionRequest(
              column, null, new TableRequest.Range(start, end, interval), keepDays, null)
          : new RepartitionRequest(column, granularity, null, keepDays, null);
    }
  }

  private final Tables tables;
  private final TableStates states;
  private final Operations operations;
  private final Repartitions repartitions;

  RepartitionPages(
      Tables tables, TableStates states, Operations operations, Repartitions repartitions) {
    this.tables = tables;
    this.states = states;
    this.operations = operations;
    this.repartitions = repartitions;
  }

  @GetMapping
  String plan(
      @PathVariable String name, RepartitionForm typed, Model model, HttpServletResponse response) {
    ReplicatedTable table = tables.get(name);
    TableDefinition target = target(table);
    List<Column> candidates =
        RepartitionRequest.candidates(table.settings(), target).stream()
            .sorted(Comparator.comparing(column -> column.type() == Type.INT64))
            .toList();
    RepartitionForm form = filledIn(typed, target.partitioning(), candidates);
    boolean byRange = byRange(target, form);
    Map<String, String> columns = new LinkedHashMap<>();
    candidates.forEach(each -> columns.put(each.name(), each.name() + " (" + each.type() + ")"));
    model.addAttribute("columns", columns).addAttribute("granularities", Granularity.values());
    model.addAttribute("form", form).addAttribute("byRange", byRange);
    model.addAttribute("present", Repartitions.describe(target));
    model.addAttribute("current", operations.current(table.id()).orElse(null));
    model.addAttribute("watching", false);
    boolean asked =
        byRange
            ? typed.start() != null || typed.end() != null || typed.interval() != null
            : Texts.orNull(typed.column()) != null || typed.granularity() != null;
    try {
      if (asked) {
        model.addAttribute("plan", repartitions.plan(table, form.toRequest(byRange)));
      }
    } catch (RefusedException refusal) {
      Forms.refuse(refusal, model, response);
    }
    return "operations/repartition";
  }

  @PostMapping
  @Requires(Role.EDITOR)
  String start(
      @PathVariable String name, RepartitionForm form, Model model, HttpServletResponse response) {
    ReplicatedTable table = tables.get(name);
    try {
      RepartitionRequest request = form.toRequest(byRange(target(table), form));
      return OperationPages.redirectTo(repartitions.start(table, request));
    } catch (RefusedException refusal) {
      Forms.refuse(refusal, model, response);
      return plan(name, form, model, response);
    }
  }

  private TableDefinition target(ReplicatedTable table) {
    return states.lastSeen(table.id()).orElseThrow().definition();
  }

  private static boolean byRange(TableDefinition target, RepartitionForm form) {
    return target
        .column(Texts.orEmpty(form.column()))
        .filter(c -> c.type() == Type.INT64)
        .isPresent();
  }

  private static RepartitionForm filledIn(
      RepartitionForm typed, @Nullable Partitioning present, List<Column> candidates) {
    Optional<Partitioning> byColumn =
        Optional.ofNullable(present).filter(p -> !p.byIngestionTime());
    String column =
        Optional.ofNullable(Texts.orNull(typed.column()))
            .or(() -> byColumn.map(Partitioning::column))
            .or(() -> candidates.stream().map(Column::name).findFirst())
            .orElse(null);
    // The partitioning that the table has already would be refused.
    boolean daily =
        byColumn
            .filter(p -> p.column().equals(column) && p.granularity() == Granularity.DAILY)
            .isPresent();
    Granularity granularity =
        Objects.requireNonNullElse(
            typed.granularity(), daily ? Granularity.MONTHLY : Granularity.DAILY);
    return new RepartitionForm(
        column, granularity, typed.start(), typed.end(), typed.interval(), typed.keepDays());
  }
}
