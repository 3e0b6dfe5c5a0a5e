package dev.lopper.insight.details;

import dev.lopper.bigquery.sql.InformationSchemaSql;
import dev.lopper.change.Row;
import dev.lopper.run.RequestQueries;
import dev.lopper.schema.LiveTable;
import dev.lopper.schema.Partitioning;
import dev.lopper.support.RefusedException;
import dev.lopper.support.StoredJson;
import dev.lopper.table.ReplicatedTable;
import java.time.Clock;
import java.util.List;
import java.util.Optional;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Service;

/**
 * Reads partition sizes with a billed query, as a run of the table's, and keeps the last answer.
 */
@Service
class SizeReadings {
  private final JdbcClient jdbc;
  private final RequestQueries queries;
  private final Clock clock;

  SizeReadings(JdbcClient jdbc, RequestQueries queries, Clock clock) {
    this.jdbc = jdbc;
    this.queries = queries;
    this.clock = clock;
  }

  Optional<PartitionSizes> last(ReplicatedTable table, LiveTable live) {
    return jdbc.sql("SELECT content FROM partition_sizes WHERE table_id = ?")
        .param(table.id())
        .query((row, index) -> StoredJson.read(row.getString(1), PartitionSizes.class))
        .optional()
        .filter(sizes -> sizes.describes(live));
  }

  void take(ReplicatedTable table, LiveTable live) {
    Partitioning partitioning = live.definition().partitioning();
    if (partitioning == null) {
      throw RefusedException.conflict(live.definition().name() + " is not partitioned.");
    }
    List<Row> rows =
        queries.query(
            table,
            RequestQueries.Purpose.SIZES,
            InformationSchemaSql.partitions(live.definition().name()),
            InformationSchemaSql.PARTITION_COLUMNS,
            null);
    jdbc.sql(
            "INSERT INTO partition_sizes VALUES (?, ?)"
                + " ON CONFLICT (table_id) DO UPDATE SET content = excluded.content")
        .params(
            table.id(),
            StoredJson.write(PartitionSizes.of(live, partitioning, clock.instant(), rows)))
        .update();
  }
}
