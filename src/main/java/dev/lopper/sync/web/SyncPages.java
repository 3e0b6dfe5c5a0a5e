package dev.lopper.sync.web;

import dev.lopper.access.Requires;
import dev.lopper.access.Role;
import dev.lopper.source.Sources;
import dev.lopper.sync.Syncs;
import dev.lopper.table.Tables;
import org.springframework.stereotype.Controller;
import org.springframework.ui.Model;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;

/** Starts a sync from the console, and shows it until it ends. */
@Controller
class SyncPages {
  private final Syncs syncs;
  private final Tables tables;
  private final Sources sources;

  SyncPages(Syncs syncs, Tables tables, Sources sources) {
    this.syncs = syncs;
    this.tables = tables;
    this.sources = sources;
  }

  @PostMapping("/tables/{name}/sync")
  @Requires(Role.EDITOR)
  String syncTable(@PathVariable String name) {
    return "redirect:/syncs/" + syncs.start(tables.get(name)).id();
  }

  @PostMapping("/sources/{name}/sync")
  @Requires(Role.EDITOR)
  String syncSource(@PathVariable String name) {
    return "redirect:/syncs/" + syncs.start(sources.get(name)).id();
  }

  @GetMapping("/syncs/{id}")
  @Requires(Role.VIEWER)
  String show(@PathVariable String id, Model model) {
    model.addAttribute("sync", syncs.get(id));
    return "sources/sync";
  }
}
