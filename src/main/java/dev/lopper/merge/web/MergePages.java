package dev.lopper.merge.web;

import dev.lopper.access.Requires;
import dev.lopper.access.Role;
import dev.lopper.merge.Merge;
import dev.lopper.merge.MergeHistory;
import dev.lopper.support.Page;
import dev.lopper.support.PageRequest;
import dev.lopper.table.Tables;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Controller;
import org.springframework.ui.Model;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;

@Controller
@RequestMapping("/tables/{name}/merges")
@Requires(Role.VIEWER)
class MergePages {
  private static final int PAGE_SIZE = 50;

  private final Tables tables;
  private final MergeHistory history;

  MergePages(Tables tables, MergeHistory history) {
    this.tables = tables;
    this.history = history;
  }

  @GetMapping
  String list(
      @PathVariable String name,
      @RequestParam(required = false) @Nullable String cursor,
      Model model) {
    Page<Merge> page =
        history.pageWithoutJobs(tables.get(name).id(), new PageRequest(cursor, PAGE_SIZE));
    model.addAttribute("merges", page.items()).addAttribute("nextPage", page.next());
    return "merge/list";
  }

  @GetMapping("/{id}")
  String show(@PathVariable String name, @PathVariable long id, Model model) {
    model.addAttribute("merge", history.get(tables.get(name).id(), id));
    return "merge/show";
  }
}
