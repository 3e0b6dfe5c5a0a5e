package dev.lopper.inbox.web;

import dev.lopper.access.Requires;
import dev.lopper.access.Role;
import dev.lopper.inbox.Quarantine;
import dev.lopper.support.PageRequest;
import dev.lopper.table.ReplicatedTable;
import dev.lopper.table.Tables;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Controller;
import org.springframework.ui.Model;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.servlet.mvc.support.RedirectAttributes;

@Controller
@RequestMapping("/tables/{name}/quarantine")
class QuarantinePage {
  private static final int PAGE_SIZE = 25;
  private static final String BACK = "redirect:/tables/{name}/quarantine";

  private final Tables tables;
  private final Quarantine quarantine;

  QuarantinePage(Tables tables, Quarantine quarantine) {
    this.tables = tables;
    this.quarantine = quarantine;
  }

  @GetMapping
  @Requires(Role.VIEWER)
  String list(
      @PathVariable String name,
      @RequestParam(required = false) @Nullable String cursor,
      Model model) {
    ReplicatedTable table = tables.get(name);
    Quarantine.View view = quarantine.view(table, new PageRequest(cursor, PAGE_SIZE));
    model.addAttribute("counts", view.summary());
    model.addAttribute("changes", view.page());
    return "table/quarantine";
  }

  /** Retries one change, or all of them without an {@code id}. */
  @PostMapping("/retry")
  @Requires(Role.EDITOR)
  String retry(
      @PathVariable String name,
      @RequestParam(required = false) @Nullable Long id,
      RedirectAttributes redirect) {
    int count = quarantine.retry(tables.get(name), id);
    redirect.addFlashAttribute(
        "flash",
        "The next merge retries " + changes(count) + ". What fails again comes back here.");
    return BACK;
  }

  @PostMapping("/discard")
  @Requires(Role.EDITOR)
  String discard(@PathVariable String name, @RequestParam long id, RedirectAttributes redirect) {
    quarantine.discard(tables.get(name), id);
    redirect.addFlashAttribute("flash", "Discarded 1 change.");
    return BACK;
  }

  /** {@code revision} is that of the page that was shown. */
  @PostMapping("/discard-rejected")
  @Requires(Role.EDITOR)
  String discardRejected(
      @PathVariable String name, @RequestParam long revision, RedirectAttributes redirect) {
    Quarantine.Discarded done = quarantine.discardAll(tables.get(name), revision, false);
    String released =
        done.released() == 0
            ? ""
            : " The next merge retries " + changes(done.released()) + " that waited.";
    redirect.addFlashAttribute("flash", "Discarded " + changes(done.changes()) + "." + released);
    return BACK;
  }

  private static String changes(int count) {
    return count + (count == 1 ? " change" : " changes");
  }
}
