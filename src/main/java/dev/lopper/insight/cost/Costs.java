package dev.lopper.insight.cost;

import dev.lopper.bigquery.Pricing;
import dev.lopper.run.RunState;
import dev.lopper.support.Page;
import dev.lopper.support.PageRequest;
import dev.lopper.support.RefusedException;
import dev.lopper.table.ReplicatedTable;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.time.Clock;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.RowCallbackHandler;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Isolation;
import org.springframework.transaction.annotation.Transactional;

/** Sums and prices what has been spent. One snapshot serves a call, so its parts add up. */
@Service
@Transactional(readOnly = true, isolation = Isolation.REPEATABLE_READ)
public class Costs {
  /** One table's cost on one day. */
  public record Line(LocalDate day, String table, Cost cost) {}

  static final int MAX_DAYS = 400;

  /** What {@link #read} needs of the rows {@code s}, which are grouped by {@link #DESTINATION}. */
  static final String SUMS =
      """
      d.pricing, d.price_per_tib, d.price_per_slot_hour, bool_or(s.modelled) AS modelled,
      sum(s.hidden_runs) AS hidden_runs,
      sum(s.merges) AS merges, sum(s.bytes_processed) AS bytes_processed,
      sum(s.bytes_billed) AS bytes_billed, sum(s.slot_millis) AS slot_millis,
      sum(s.lookup_bytes) FILTER (WHERE s.kind = 'FLUSH') AS lookup_bytes,
      sum(s.bytes_billed) FILTER (WHERE s.kind <> 'FLUSH') AS other_bytes,
      sum(s.unpruned_bytes) FILTER (WHERE s.kind = 'FLUSH') AS unpruned_bytes
      """;

  /** If a run's destination has been deleted, the table's current one prices it. */
  static final String JOIN_DESTINATION =
      """
      JOIN replicated_table t ON t.id = s.table_id
      LEFT JOIN destination used ON used.name = s.destination
      JOIN destination d ON d.name = coalesce(used.name, t.destination)
      """;

  static final String DESTINATION = "d.name";

  private static final String DAY = "(s.started_at AT TIME ZONE 'UTC')::date";

  private final JdbcClient jdbc;
  private final Clock clock;

  Costs(JdbcClient jdbc, Clock clock) {
    this.jdbc = jdbc;
    this.clock = clock;
  }

  /** By table ID, over this hour and the 23 before it. Of one table, or of all if it is null. */
  public Map<Long, Cost> ofLastDay(@Nullable ReplicatedTable table) {
    Instant since = clock.instant().truncatedTo(ChronoUnit.HOURS).minus(23, ChronoUnit.HOURS);
    return sums("s.table_id", Long.class, since, table);
  }

  /** Of one table, or of all if it is null. */
  public CostReport report(@Nullable ReplicatedTable table, int days) {
    Instant since = startOf(days);
    Map<LocalDate, Cost> byDay = sums(DAY, LocalDate.class, since, table);
    return new CostReport(
        LocalDate.ofInstant(since, ZoneOffset.UTC),
        LocalDate.ofInstant(clock.instant(), ZoneOffset.UTC),
        byDay.values().stream().reduce(Cost.NONE, Cost::plus),
        byDay.entrySet().stream()
            .map(day -> new CostReport.OfDay(day.getKey(), day.getValue()))
            .sorted(Comparator.comparing(CostReport.OfDay::day).reversed())
            .toList(),
        sums("t.name", String.class, since, table).entrySet().stream()
            .map(each -> new CostReport.OfTable(each.getKey(), each.getValue()))
            .sorted(Comparator.comparingDouble(each -> -each.cost().dollars()))
            .toList());
  }

  /** The report's figures for each day, table and destination, oldest first. */
  public List<Line> lines(@Nullable ReplicatedTable table, int days) {
    return grouped(DAY + " AS day, t.name", "1, 2", startOf(days), table)
        .query(
            (row, index) ->
                new Line(row.getObject("day", LocalDate.class), row.getString("name"), read(row)))
        .list();
  }

  /** Newest first, as far back as single merges are kept. */
  public Page<MergeCost> merges(ReplicatedTable table, PageRequest page) {
    List<MergeCost> fetched =
        jdbc.sql(
                """
                SELECT s.run_id, s.started_at, s.state, s.changes, %s
                FROM (SELECT * FROM run_cost WHERE table_id = ? AND kind = 'FLUSH' AND run_id < ?
                      ORDER BY run_id DESC LIMIT ?) s
                %s GROUP BY 1, 2, 3, 4, %s ORDER BY 1 DESC
                """
                    .formatted(SUMS, JOIN_DESTINATION, DESTINATION))
            .params(table.id(), page.numericCursor(Long.MAX_VALUE), page.size() + 1)
            .query(
                (row, index) ->
                    new MergeCost(
                        row.getLong("run_id"),
                        row.getTimestamp("started_at").toInstant(),
                        RunState.valueOf(row.getString("state")),
                        row.getLong("changes"),
                        read(row)))
            .list();
    return Page.of(fetched, page.size(), merge -> Long.toString(merge.id()));
  }

  private <K> Map<K, Cost> sums(
      String key, Class<K> type, Instant since, @Nullable ReplicatedTable table) {
    Map<K, Cost> sums = new TreeMap<>();
    RowCallbackHandler adder = row -> sums.merge(row.getObject(1, type), read(row), Cost::plus);
    grouped(key, "1", since, table).query(adder);
    return sums;
  }

  private JdbcClient.StatementSpec grouped(
      String keys, String positions, Instant since, @Nullable ReplicatedTable table) {
    String condition = "s.started_at >= :since" + (table == null ? "" : " AND s.table_id = :table");
    return jdbc.sql(
            "SELECT %s, %s FROM spending s %s WHERE %s GROUP BY %s, %s ORDER BY %s"
                .formatted(
                    keys, SUMS, JOIN_DESTINATION, condition, positions, DESTINATION, positions))
        .param("since", Timestamp.from(since))
        .param("table", table == null ? null : table.id());
  }

  private Instant startOf(int days) {
    if (days < 1 || days > MAX_DAYS) {
      throw RefusedException.invalid("days", "Ask for 1 to " + MAX_DAYS + " days.");
    }
    return clock.instant().truncatedTo(ChronoUnit.DAYS).minus(days - 1, ChronoUnit.DAYS);
  }

  static Cost read(ResultSet row) throws SQLException {
    Pricing pricing =
        new Pricing(
            row.getString("pricing").equals("ON_DEMAND"),
            row.getDouble("price_per_tib"),
            row.getDouble("price_per_slot_hour"));
    long billed = row.getLong("bytes_billed");
    long slotMillis = row.getLong("slot_millis");
    long other = row.getLong("other_bytes");
    long unpruned = row.getLong("unpruned_bytes");
    long hidden = row.getLong("hidden_runs");
    return new Cost(
        row.getLong("merges"),
        row.getLong("bytes_processed"),
        billed,
        slotMillis,
        pricing.dollars(billed, slotMillis),
        row.getLong("lookup_bytes"),
        other,
        unpruned,
        hidden > 0 && unpruned == 0 ? null : pricing.ofBytes(unpruned - (billed - other)),
        row.getBoolean("modelled"),
        hidden,
        hidden > 0 && pricing.onDemand());
  }
}
