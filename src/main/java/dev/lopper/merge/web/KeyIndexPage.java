package dev.lopper.merge.web;

import dev.lopper.access.Requires;
import dev.lopper.access.Role;
import dev.lopper.merge.JobSummary;
import dev.lopper.merge.MergeHistory;
import dev.lopper.merge.index.KeyIndexes;
import dev.lopper.support.Page;
import dev.lopper.support.PageRequest;
import dev.lopper.table.ReplicatedTable;
import dev.lopper.table.Tables;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Controller;
import org.springframework.ui.Model;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestParam;

/** A table's key index, and the jobs that it has cost. */
@Controller
class KeyIndexPage {
  private static final int PAGE_SIZE = 50;

  private final Tables tables;
  private final KeyIndexes indexes;
  private final MergeHistory history;

  KeyIndexPage(Tables tables, KeyIndexes indexes, MergeHistory history) {
    this.tables = tables;
    this.indexes = indexes;
    this.history = history;
  }

  @GetMapping("/tables/{name}/key-index")
  @Requires(Role.VIEWER)
  String show(
      @PathVariable String name,
      @RequestParam(required = false) @Nullable String cursor,
      Model model) {
    ReplicatedTable table = tables.get(name);
    Page<JobSummary> jobs = history.keyIndexJobs(table, new PageRequest(cursor, PAGE_SIZE));
    model.addAttribute("keyIndex", indexes.status(table));
    model.addAttribute("jobs", jobs.items()).addAttribute("nextPage", jobs.next());
    return "merge/key-index";
  }
}
