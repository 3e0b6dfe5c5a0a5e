package dev.lopper.lifecycle.config;

import dev.lopper.bigquery.Destinations;
import dev.lopper.source.Source;
import dev.lopper.source.Sources;
import dev.lopper.table.Tables;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Isolation;
import org.springframework.transaction.annotation.Transactional;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** All settings as one file, sorted by name, so that two exports differ only where they do. */
@Service
public class Export {
  private static final String HEADING =
      "# Lopper's settings. Secrets are left out, and applying this file keeps the stored ones.\n";

  private final Destinations destinations;
  private final Sources sources;
  private final Tables tables;

  Export(Destinations destinations, Sources sources, Tables tables) {
    this.destinations = destinations;
    this.sources = sources;
    this.tables = tables;
  }

  @Transactional(readOnly = true, isolation = Isolation.REPEATABLE_READ)
  public String yaml() {
    ObjectNode file = JsonNodeFactory.instance.objectNode().put("format", ConfigurationFile.FORMAT);
    ObjectNode allDestinations = file.putObject(Section.DESTINATION.key());
    destinations.all().forEach(each -> allDestinations.set(each.name(), SettingsViews.of(each)));
    ObjectNode allSources = file.putObject(Section.SOURCE.key());
    sources.all().forEach(each -> allSources.set(each.name(), view(each)));
    ObjectNode allTables = file.putObject(Section.TABLE.key());
    tables
        .all()
        .forEach(each -> allTables.set(each.name(), SettingsViews.of(each.settings().toRequest())));
    return HEADING + YamlText.of(file);
  }

  private static ObjectNode view(Source source) {
    ObjectNode view = SettingsViews.of(source.settings());
    return source.hasPassword() ? view.put("hasPassword", true) : view;
  }
}
