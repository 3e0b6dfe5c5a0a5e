package dev.lopper.source.web;

import dev.lopper.access.Requires;
import dev.lopper.access.Role;
import dev.lopper.inbox.Inbox;
import dev.lopper.source.Connectors;
import dev.lopper.source.Finding;
import dev.lopper.source.OfferedTables;
import dev.lopper.source.RuleScans;
import dev.lopper.source.Source;
import dev.lopper.source.SourceStatus;
import dev.lopper.source.SourceStatuses;
import dev.lopper.source.Sources;
import dev.lopper.support.RefusedException;
import dev.lopper.table.ReplicatedTable;
import dev.lopper.table.TableState;
import dev.lopper.table.TableStates;
import dev.lopper.table.Tables;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Controller;
import org.springframework.ui.Model;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.servlet.mvc.support.RedirectAttributes;

/** The list of sources, and each one's page. */
@Controller
@RequestMapping("/sources")
public class SourcePages {
  /** A source as its pages show it. */
  public record Shown(Source source, SourceStatus status, List<Fed> tables) {
    public String tone() {
      return switch (status.state()) {
        case RUNNING -> "good";
        case STARTING -> "info";
        case IDLE -> "";
        case WAITING -> "warn";
        case FAILING, NEEDS_RESYNC -> "bad";
      };
    }
  }

  /** A table that a source feeds. */
  public record Fed(
      String name,
      String origin,
      @Nullable String partitionColumn,
      TableState.Summary state,
      long clampedValues) {
    public String tone() {
      return switch (state) {
        case RUNNING -> "good";
        case BACKFILLING -> "info";
        case PAUSED -> "warn";
        case HELD -> "bad";
      };
    }
  }

  private final Sources sources;
  private final SourceStatuses statuses;
  private final Connectors connectors;
  private final Tables tables;
  private final TableStates states;
  private final Inbox inbox;
  private final RuleScans scans;

  SourcePages(
      Sources sources,
      SourceStatuses statuses,
      Connectors connectors,
      Tables tables,
      TableStates states,
      Inbox inbox,
      RuleScans scans) {
    this.scans = scans;
    this.inbox = inbox;
    this.sources = sources;
    this.statuses = statuses;
    this.connectors = connectors;
    this.tables = tables;
    this.states = states;
  }

  @GetMapping
  @Requires(Role.VIEWER)
  String list(Model model) {
    model.addAttribute("sources", sources.all().stream().map(this::shown).toList());
    return "sources/list";
  }

  @GetMapping("/{name}")
  @Requires(Role.VIEWER)
  String show(@PathVariable String name, Model model) {
    Source source = sources.get(name);
    model.addAttribute("shown", shown(source));
    model.addAttribute("rules", scans.status(source).orElse(null));
    return "sources/source";
  }

  @GetMapping("/{name}/preflight")
  @Requires(Role.EDITOR)
  String preflight(@PathVariable String name, Model model) {
    List<Finding> findings = connectors.preflight(sources.get(name));
    model.addAttribute(
        "findings",
        findings.stream().sorted(Comparator.comparing(Finding::level).reversed()).toList());
    return "sources/preflight :: findings";
  }

  @PostMapping("/{name}/resync")
  @Requires(Role.ADMIN)
  String resync(@PathVariable String name, RedirectAttributes redirect) {
    Source source = sources.get(name);
    try {
      connectors.of(source).resync(source);
      redirect.addFlashAttribute("flash", "Resyncing " + name + ". Its tables are copied again.");
    } catch (RefusedException refusal) {
      redirect.addFlashAttribute("flashError", refusal.detail());
    }
    return "redirect:/sources/{name}";
  }

  private Shown shown(Source source) {
    return new Shown(
        source,
        statuses.of(source.name()),
        tables.fedBy(source.name()).stream()
            .flatMap(table -> states.find(table.id()).map(state -> fed(table, state)).stream())
            .toList());
  }

  private Fed fed(ReplicatedTable table, TableState state) {
    return new Fed(
        table.name(),
        OfferedTables.originOf(table),
        table.settings().mergePredicate().column(),
        state.summary(),
        inbox.adjusted(table.id()).clampedValues());
  }
}
