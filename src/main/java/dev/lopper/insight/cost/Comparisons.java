package dev.lopper.insight.cost;

import dev.lopper.access.FieldChange;
import dev.lopper.table.ReplicatedTable;
import dev.lopper.table.Tables;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.springframework.jdbc.core.RowCallbackHandler;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Service;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Before and after each change of settings. It reads the ledger, so it outlives single merges. */
@Service
public class Comparisons {

  private static final String SIDES =
      """
      SELECT s.settings_version, sum(s.changes) AS changes, sum(s.partitions) AS partitions,
          sum(s.duration_millis) AS duration_millis, sum(s.delay_millis) AS delay_millis, %s
      FROM (SELECT *, min(started_at) OVER version AS first_at, max(started_at) OVER version AS last_at
            FROM spending WHERE table_id = ? AND kind = 'FLUSH'
            WINDOW version AS (PARTITION BY settings_version)) s
      %s WHERE %s GROUP BY 1, %s HAVING sum(s.merges) > 0
      """;

  private final JdbcClient jdbc;
  private final Tables tables;

  Comparisons(JdbcClient jdbc, Tables tables) {
    this.jdbc = jdbc;
    this.tables = tables;
  }

  /** Newest first. */
  public List<Comparison> of(ReplicatedTable table) {
    Map<Long, Comparison.Side> firstWeeks =
        sides(table, "s.started_at < first_at + interval '7 days'");
    Map<Long, Comparison.Side> lastWeeks =
        sides(table, "s.started_at > last_at - interval '7 days'");
    List<Tables.Revision> revisions = tables.revisions(table.id());
    List<Comparison> comparisons = new ArrayList<>();
    for (int i = 0; i + 1 < revisions.size(); i++) {
      Tables.Revision later = revisions.get(i);
      Tables.Revision earlier =
          revisions.subList(i + 1, revisions.size()).stream()
              .filter(revision -> lastWeeks.containsKey(revision.version()))
              .findFirst()
              .orElse(revisions.get(i + 1));
      comparisons.add(
          new Comparison(
              later.version(),
              later.savedAt(),
              later.savedBy(),
              FieldChange.between(tree(earlier), tree(later)),
              lastWeeks.get(earlier.version()),
              firstWeeks.get(later.version())));
    }
    return comparisons;
  }

  private Map<Long, Comparison.Side> sides(ReplicatedTable table, String week) {
    Map<Long, Comparison.Side> sides = new HashMap<>();
    RowCallbackHandler reader = row -> sides.put(row.getLong("settings_version"), side(row));
    jdbc.sql(SIDES.formatted(Costs.SUMS, Costs.JOIN_DESTINATION, week, Costs.DESTINATION))
        .param(table.id())
        .query(reader);
    return sides;
  }

  private static Comparison.Side side(ResultSet row) throws SQLException {
    Cost cost = Costs.read(row);
    double merges = (double) cost.merges();
    return new Comparison.Side(
        cost.merges(),
        row.getLong("changes") / merges,
        cost.bytesProcessed() / merges,
        cost.bytesBilled() / merges,
        cost.dollars() / merges,
        row.getLong("partitions") / merges,
        cost.slotMillis() / merges,
        row.getLong("duration_millis") / merges,
        row.getLong("delay_millis") / merges,
        cost.modelled(),
        cost.bytesHidden(),
        cost.dollarsHidden());
  }

  private static JsonNode tree(Tables.Revision revision) {
    return JsonMapper.shared().valueToTree(revision.settings());
  }
}
