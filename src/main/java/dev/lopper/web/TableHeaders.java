package dev.lopper.web;

import dev.lopper.bigquery.Destination;
import dev.lopper.bigquery.Destinations;
import dev.lopper.inbox.Inbox;
import dev.lopper.source.SourceStatuses;
import dev.lopper.support.RefusedException;
import dev.lopper.table.Holds;
import dev.lopper.table.ReplicatedTable;
import dev.lopper.table.SourceRef;
import dev.lopper.table.TableSettings;
import dev.lopper.table.TableState;
import dev.lopper.table.TableStates;
import dev.lopper.table.Tables;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;
import org.springframework.web.servlet.HandlerInterceptor;
import org.springframework.web.servlet.HandlerMapping;
import org.springframework.web.servlet.ModelAndView;
import org.springframework.web.servlet.config.annotation.InterceptorRegistry;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;

/** Gives each page under {@code /tables/{name}} its header, whichever feature serves the page. */
@Component
class TableHeaders implements WebMvcConfigurer, HandlerInterceptor {
  static final String ATTRIBUTE = "tableHeader";

  private static final String ROOT = "/tables/{name}";
  private static final List<List<String>> TABS =
      List.of(
          List.of(""),
          List.of("merges", "key-index"),
          List.of("cost", "advice", "details"),
          List.of("quarantine"),
          List.of("operations", "verify", "repartition"),
          List.of("settings", "delete"));

  private final Tables tables;
  private final TableStates states;
  private final Destinations destinations;
  private final Inbox inbox;
  private final SourceStatuses sources;
  private final Holds holds;

  TableHeaders(
      Tables tables,
      TableStates states,
      Destinations destinations,
      Inbox inbox,
      SourceStatuses sources,
      Holds holds) {
    this.tables = tables;
    this.states = states;
    this.destinations = destinations;
    this.inbox = inbox;
    this.sources = sources;
    this.holds = holds;
  }

  @Override
  public void addInterceptors(InterceptorRegistry registry) {
    registry.addInterceptor(this).addPathPatterns("/tables/**");
  }

  /** Refuses a form that was drawn for an earlier table of the same name. */
  @Override
  public boolean preHandle(
      HttpServletRequest request, HttpServletResponse response, Object handler) {
    String drawnFor = request.getMethod().equals("POST") ? request.getParameter("tableId") : null;
    String[] parts = request.getServletPath().split("/", -1);
    if (drawnFor != null
        && parts.length > 2
        && !drawnFor.equals(Long.toString(tables.get(parts[2]).id()))) {
      throw RefusedException.conflict(
          "This page was for an earlier table named '"
              + parts[2]
              + "', so nothing was done. Load it again.");
    }
    return true;
  }

  @Override
  public void postHandle(
      HttpServletRequest request,
      HttpServletResponse response,
      Object handler,
      @Nullable ModelAndView page) {
    String view = page == null ? null : page.getViewName();
    String route = "" + request.getAttribute(HandlerMapping.BEST_MATCHING_PATTERN_ATTRIBUTE);
    if (page == null
        || view == null
        || view.startsWith("redirect:")
        || !route.startsWith(ROOT)
        || page.getModel().containsKey(ATTRIBUTE)) {
      return;
    }
    String[] parts = request.getServletPath().split("/", -1);
    tables
        .find(parts[2])
        .ifPresent(table -> page.addObject(ATTRIBUTE, of(table, parts.length > 3 ? parts[3] : "")));
  }

  TableHeader of(ReplicatedTable table, String tab) {
    TableSettings settings = table.settings();
    Destination destination = destinations.get(settings.destination());
    TableState state =
        states.find(table.id()).orElseThrow(() -> RefusedException.notFound("table", table.name()));
    long quarantined = inbox.unmerged(table.id()).quarantined();
    return new TableHeader(
        table.id(),
        table.name(),
        destination.name(),
        destination.project() + "." + settings.dataset() + "." + settings.targetTable(),
        origin(settings.source()),
        destination.modelled(),
        state.summary(),
        state.lastError(),
        sourceProblem(settings.source()),
        holds.of(table.id()).stream()
            .map(
                hold ->
                    new TableHeader.HoldNotice(
                        hold.message(), new Remedies(table).of(hold.cause())))
            .toList(),
        tab,
        TABS.stream()
            .map(
                parts -> new TableHeader.Tab(parts, parts.contains("quarantine") ? quarantined : 0))
            .toList());
  }

  private TableHeader.@Nullable SourceProblem sourceProblem(@Nullable SourceRef source) {
    return Optional.ofNullable(source)
        .map(SourceRef::name)
        .map(sources::of)
        .filter(status -> status.state().failed())
        .map(
            status ->
                new TableHeader.SourceProblem(status.name(), status.state().name(), status.error()))
        .orElse(null);
  }

  private static String origin(@Nullable SourceRef source) {
    return source == null
        ? "Pushed changes"
        : Objects.toString(source.table(), source.topic()) + " of " + source.name();
  }
}
