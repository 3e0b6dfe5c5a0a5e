package dev.lopper.run;

import dev.lopper.bigquery.BigQueryFailureException;
import dev.lopper.bigquery.DestinationClient;
import dev.lopper.bigquery.DestinationClients;
import dev.lopper.schema.TableName;
import dev.lopper.table.ReplicatedTable;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** The BigQuery tables that are dropped when their run is closed. Each also expires by itself. */
@Repository
public class TemporaryTables {
  private static final Logger LOG = LoggerFactory.getLogger(TemporaryTables.class);

  private final JdbcClient jdbc;
  private final DestinationClients clients;

  TemporaryTables(JdbcClient jdbc, DestinationClients clients) {
    this.jdbc = jdbc;
    this.clients = clients;
  }

  /** Call it before the table is created. {@link JobJournal#stage} records its own with its job. */
  public void add(long runId, TableName table) {
    jdbc.sql("INSERT INTO temporary_table VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING")
        .params(runId, table.project(), table.dataset(), table.table())
        .update();
  }

  public void keep(long runId, TableName table) {
    jdbc.sql("DELETE FROM temporary_table WHERE run_id = ? AND table_name = ?")
        .params(runId, table.table())
        .update();
  }

  /** Drops those of a table's runs, once the transaction that deletes the table has committed. */
  public void dropAfterCommit(ReplicatedTable table) {
    List<TableName> names =
        select("run_id IN (SELECT id FROM run WHERE table_id = ? AND NOT closed)", table.id());
    TransactionSynchronizationManager.registerSynchronization(
        new TransactionSynchronization() {
          @Override
          public void afterCommit() {
            try {
              names.forEach(name -> drop(clients.open(table.settings().destination()), name));
            } catch (BigQueryFailureException failure) {
              LOG.warn("Could not drop {}, which expire by themselves", names);
            }
          }
        });
  }

  List<TableName> of(Run run) {
    return run.kind().equals(Run.FLUSH) ? List.of() : select("run_id = ?", run.id());
  }

  /** Throws only if trying again may help. */
  static void drop(DestinationClient client, TableName table) {
    try {
      client.catalog().drop(table);
    } catch (BigQueryFailureException refusal) {
      refusal.rethrowIfTemporary();
    }
  }

  private List<TableName> select(String condition, long id) {
    return jdbc.sql("SELECT project, dataset, table_name FROM temporary_table WHERE " + condition)
        .param(id)
        .query((row, index) -> new TableName(row.getString(1), row.getString(2), row.getString(3)))
        .list();
  }
}
