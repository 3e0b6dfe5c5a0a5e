package dev.lopper.web;

import dev.lopper.access.Requires;
import dev.lopper.access.Role;
import dev.lopper.inbox.Inbox;
import dev.lopper.lifecycle.TableLifecycle;
import dev.lopper.support.RefusedException;
import dev.lopper.support.web.Forms;
import dev.lopper.table.Precondition;
import dev.lopper.table.ReplicatedTable;
import dev.lopper.table.Tables;
import jakarta.servlet.http.HttpServletResponse;
import org.springframework.stereotype.Controller;
import org.springframework.ui.Model;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.servlet.mvc.support.RedirectAttributes;

/** Asks before a table is deleted, with the number of changes that would be lost just then. */
@Controller
@RequestMapping("/tables/{name}/delete")
@Requires(Role.EDITOR)
class DeleteTablePage {
  private final Tables tables;
  private final TableLifecycle lifecycle;
  private final Inbox inbox;

  DeleteTablePage(Tables tables, TableLifecycle lifecycle, Inbox inbox) {
    this.tables = tables;
    this.lifecycle = lifecycle;
    this.inbox = inbox;
  }

  @GetMapping
  String ask(@PathVariable String name, Model model) {
    ReplicatedTable table = tables.get(name);
    model.addAttribute("version", table.version());
    model.addAttribute("unmerged", inbox.unmerged(table.id()).total());
    return "table/delete";
  }

  @PostMapping
  String delete(
      @PathVariable String name,
      @RequestParam long version,
      @RequestParam long unmerged,
      @RequestParam(defaultValue = "false") boolean andLater,
      Model model,
      RedirectAttributes redirect,
      HttpServletResponse response) {
    long agreed = andLater ? Long.MAX_VALUE : unmerged;
    try {
      lifecycle.deleteLosing(name, agreed, Precondition.atVersion(version));
    } catch (RefusedException refusal) {
      ReplicatedTable table = tables.get(name);
      boolean arrived = inbox.unmerged(table.id()).total() > agreed;
      if (table.version() != version) {
        Forms.refuse(
            RefusedException.conflict(
                "This table was changed or replaced after you opened the page. Check that it is the one to delete."),
            model,
            response);
      } else {
        Forms.refuse(
            arrived ? RefusedException.conflict("Changes have arrived meanwhile.") : refusal,
            model,
            response);
      }
      return ask(name, model.addAttribute("arrived", arrived));
    }
    redirect.addFlashAttribute("flash", "Deleted " + name + ". Its BigQuery table is untouched.");
    return "redirect:/";
  }
}
