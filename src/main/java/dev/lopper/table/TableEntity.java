package dev.lopper.table;

import dev.lopper.schema.Granularity;
import jakarta.persistence.Entity;
import jakarta.persistence.EnumType;
import jakarta.persistence.Enumerated;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.GenerationType;
import jakarta.persistence.Id;
import jakarta.persistence.Table;
import jakarta.persistence.Version;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The stored settings: columns for those that SQL reads, and JSON for the others. The worker's
 * progress lives elsewhere, so only a save changes the version.
 */
@Entity
@Table(name = "replicated_table")
class TableEntity {
  @Id
  @GeneratedValue(strategy = GenerationType.IDENTITY)
  private @Nullable Long id;

  @Version private @Nullable Long version;

  private String name = "";
  private String destination = "";
  private String dataset = "";
  private String tableName = "";
  private @Nullable String sourceName;
  private long flushSeconds;
  private boolean useMergePredicate;
  private @Nullable String partitionColumn;

  @Enumerated(EnumType.STRING)
  private @Nullable Granularity granularity;

  private String otherSettings = "";

  protected TableEntity() {}

  TableEntity(String name) {
    this.name = name;
  }

  void apply(TableSettings settings) {
    SourceRef source = settings.source();
    destination = settings.destination();
    dataset = settings.dataset();
    tableName = settings.table();
    sourceName = source == null ? null : source.name();
    flushSeconds = settings.flushInterval().toSeconds();
    useMergePredicate = settings.mergePredicate().enabled();
    partitionColumn = settings.mergePredicate().column();
    granularity = settings.mergePredicate().granularity();
    otherSettings =
        SettingsBuilder.from(settings)
            .without("destination", "dataset", "table", "source.name", "flushInterval")
            .without(
                "mergePredicate.enabled", "mergePredicate.column", "mergePredicate.granularity")
            .toStored();
  }

  ReplicatedTable toValue() {
    TableSettings settings =
        SettingsBuilder.fromStored(otherSettings)
            .with("destination", destination)
            .with("dataset", dataset)
            .with("table", tableName)
            .with("source.name", sourceName)
            .with("flushInterval", Duration.ofSeconds(flushSeconds))
            .with("mergePredicate.enabled", useMergePredicate)
            .with("mergePredicate.column", partitionColumn)
            .with("mergePredicate.granularity", granularity)
            .toSettings();
    return new ReplicatedTable(
        Objects.requireNonNull(id), name, Objects.requireNonNull(version), settings);
  }
}
