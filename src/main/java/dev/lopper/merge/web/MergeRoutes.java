package dev.lopper.merge.web;

import dev.lopper.access.Requires;
import dev.lopper.access.Role;
import dev.lopper.merge.Flushes;
import dev.lopper.merge.JobSummary;
import dev.lopper.merge.Merge;
import dev.lopper.merge.MergeHistory;
import dev.lopper.merge.live.LiveViews;
import dev.lopper.support.Page;
import dev.lopper.support.PageRequest;
import dev.lopper.table.TableStates;
import dev.lopper.table.Tables;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

@RestController
@RequestMapping("/api/v1/tables/{name}")
@Tag(name = "Merges")
class MergeRoutes {
  private final Tables tables;
  private final TableStates states;
  private final Flushes flushes;
  private final LiveViews liveViews;
  private final MergeHistory history;

  MergeRoutes(
      Tables tables,
      TableStates states,
      Flushes flushes,
      MergeHistory history,
      LiveViews liveViews) {
    this.liveViews = liveViews;
    this.tables = tables;
    this.states = states;
    this.flushes = flushes;
    this.history = history;
  }

  @PostMapping("/flush")
  @Requires(Role.EDITOR)
  @ResponseStatus(HttpStatus.ACCEPTED)
  @Operation(summary = "Merge what is pending now, unless the table is paused or held")
  void flushTable(@PathVariable String name) {
    flushes.flushNow(tables.get(name));
  }

  @PostMapping("/live-view/refresh")
  @Requires(Role.EDITOR)
  @ResponseStatus(HttpStatus.ACCEPTED)
  @Operation(summary = "Show what is pending in the live view now, without merging it")
  void refreshLiveView(@PathVariable String name) {
    liveViews.refresh(tables.get(name));
  }

  @PostMapping("/pause")
  @Requires(Role.EDITOR)
  @ResponseStatus(HttpStatus.ACCEPTED)
  @Operation(summary = "Start no more flushes; changes are still accepted")
  void pauseTable(@PathVariable String name) {
    states.pause(tables.get(name));
  }

  @GetMapping("/merges")
  @Requires(Role.VIEWER)
  @Operation(summary = "List a table's flushes with their jobs, newest first")
  Page<Merge> listMerges(@PathVariable String name, PageRequest page) {
    return history.page(tables.get(name).id(), page);
  }

  @GetMapping("/merges/{id}")
  @Requires(Role.VIEWER)
  @Operation(summary = "Read one flush")
  Merge getMerge(@PathVariable String name, @PathVariable long id) {
    return history.get(tables.get(name).id(), id);
  }

  @GetMapping("/key-index/jobs")
  @Requires(Role.VIEWER)
  @Operation(summary = "List the jobs that built the key index or caught it up, newest first")
  Page<JobSummary> listKeyIndexJobs(@PathVariable String name, PageRequest page) {
    return history.keyIndexJobs(tables.get(name), page);
  }
}
