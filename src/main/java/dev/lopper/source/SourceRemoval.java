package dev.lopper.source;

import dev.lopper.access.AuditLog;
import dev.lopper.support.RefusedException;
import dev.lopper.table.ReplicatedTable;
import dev.lopper.table.Tables;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

/** Deletes a source, and what Lopper made at its other end. */
@Service
public class SourceRemoval {
  private static final Logger LOG = LoggerFactory.getLogger(SourceRemoval.class);

  private final Sources sources;
  private final Connectors connectors;
  private final Tables tables;
  private final AuditLog audit;
  private final JdbcClient jdbc;

  SourceRemoval(
      Sources sources, Connectors connectors, Tables tables, AuditLog audit, JdbcClient jdbc) {
    this.sources = sources;
    this.connectors = connectors;
    this.tables = tables;
    this.audit = audit;
    this.jdbc = jdbc;
  }

  /** With {@code force}, a source that cannot be cleaned up is forgotten all the same. */
  @Transactional
  public void delete(String name, boolean force) {
    // The transaction waits while the source is cleaned up.
    jdbc.sql("SET LOCAL idle_in_transaction_session_timeout = '5min'").update();
    // A table that is being added waits for this lock, through its foreign key.
    jdbc.sql("SELECT 1 FROM source WHERE name = ? FOR UPDATE").param(name).query().listOfRows();
    Source source = sources.get(name);
    List<String> users = tables.fedBy(name).stream().map(ReplicatedTable::name).toList();
    if (!users.isEmpty()) {
      throw RefusedException.conflict(
          "Tables still read from '%s': %s. Delete them first."
              .formatted(name, String.join(", ", users)));
    }
    try {
      connectors.of(source).cleanUp(source);
    } catch (SourceException | RefusedException failure) {
      if (!force) {
        throw RefusedException.conflict(
            failure.getMessage() + " To forget the source regardless, delete with force=true.");
      }
      LOG.warn("Source {} is deleted, but not cleaned up: {}", name, failure.getMessage());
    }
    jdbc.sql("DELETE FROM source WHERE name = ?").param(name).update();
    audit.record("delete", "source", name, source, null);
  }
}
