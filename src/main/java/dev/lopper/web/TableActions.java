package dev.lopper.web;

import dev.lopper.access.Requires;
import dev.lopper.access.Role;
import dev.lopper.inbox.Inbox;
import dev.lopper.lifecycle.TableLifecycle;
import dev.lopper.lifecycle.TruncateDecisions;
import dev.lopper.merge.Flushes;
import dev.lopper.table.ReplicatedTable;
import dev.lopper.table.TableStates;
import dev.lopper.table.Tables;
import jakarta.servlet.http.HttpServletResponse;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Controller;
import org.springframework.ui.Model;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;

/** The buttons in a table's header. Each answers with the header alone, so no form is lost. */
@Controller
@RequestMapping("/tables/{name}")
class TableActions {
  private static final String HEADER = "table/header :: top";

  private final Tables tables;
  private final TableStates states;
  private final TableHeaders headers;
  private final Inbox inbox;
  private final Flushes flushes;
  private final TableLifecycle lifecycle;
  private final TruncateDecisions truncates;

  TableActions(
      Tables tables,
      TableStates states,
      TableHeaders headers,
      Inbox inbox,
      Flushes flushes,
      TableLifecycle lifecycle,
      TruncateDecisions truncates) {
    this.tables = tables;
    this.states = states;
    this.headers = headers;
    this.inbox = inbox;
    this.flushes = flushes;
    this.lifecycle = lifecycle;
    this.truncates = truncates;
  }

  @GetMapping("/header")
  @Requires(Role.VIEWER)
  @Nullable String poll(
      @PathVariable String name,
      @RequestParam String tab,
      @RequestParam int seen,
      Model model,
      HttpServletResponse response) {
    TableHeader header = headers.of(tables.get(name), tab);
    if (header.fingerprint() == seen) {
      response.setStatus(HttpServletResponse.SC_NO_CONTENT);
      return null;
    }
    model.addAttribute(TableHeaders.ATTRIBUTE, header);
    return HEADER;
  }

  @PostMapping("/flush")
  @Requires(Role.EDITOR)
  String flush(@PathVariable String name, @RequestParam String tab, Model model) {
    boolean idle = inbox.backlog(tables.get(name).id()).changes() == 0;
    model.addAttribute("outcome", idle ? "Nothing is waiting to be merged." : "Merging now.");
    return headerAfter(flushes::flushNow, name, tab, model);
  }

  @PostMapping("/pause")
  @Requires(Role.EDITOR)
  String pause(@PathVariable String name, @RequestParam String tab, Model model) {
    return headerAfter(states::pause, name, tab, model);
  }

  @PostMapping("/resume")
  @Requires(Role.EDITOR)
  String resume(@PathVariable String name, @RequestParam String tab, Model model) {
    return headerAfter(lifecycle::resume, name, tab, model);
  }

  @PostMapping("/truncate/apply")
  @Requires(Role.EDITOR)
  String applyTruncate(@PathVariable String name, @RequestParam String tab, Model model) {
    return headerAfter(truncates::apply, name, tab, model);
  }

  @PostMapping("/truncate/ignore")
  @Requires(Role.EDITOR)
  String ignoreTruncate(@PathVariable String name, @RequestParam String tab, Model model) {
    return headerAfter(truncates::ignore, name, tab, model);
  }

  private String headerAfter(
      Consumer<ReplicatedTable> action, String name, String tab, Model model) {
    ReplicatedTable table = tables.get(name);
    action.accept(table);
    model.addAttribute(TableHeaders.ATTRIBUTE, headers.of(table, tab));
    return HEADER;
  }
}
