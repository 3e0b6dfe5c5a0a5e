package dev.lopper.bigquery;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lopper.bigquery.sql.CompareSql;
import dev.lopper.bigquery.sql.CountSql;
import dev.lopper.bigquery.sql.DigestSql;
import dev.lopper.bigquery.sql.DuplicateRanking;
import dev.lopper.bigquery.sql.DuplicateSql;
import dev.lopper.bigquery.sql.FillSql;
import dev.lopper.bigquery.sql.LookupSql;
import dev.lopper.bigquery.sql.MergeSql;
import dev.lopper.bigquery.sql.RepartitionSql;
import dev.lopper.bigquery.sql.ScanSql;
import dev.lopper.bigquery.sql.Sql;
import dev.lopper.bigquery.sql.StagedJoin;
import dev.lopper.bigquery.sql.StagedRow;
import dev.lopper.bigquery.sql.Staging;
import dev.lopper.bigquery.sql.SurplusSql;
import dev.lopper.change.Deletes;
import dev.lopper.change.Row;
import dev.lopper.sandbox.Sandbox;
import dev.lopper.sandbox.ZetaSqlOracle;
import dev.lopper.schema.Column;
import dev.lopper.schema.Columns;
import dev.lopper.schema.Granularity;
import dev.lopper.schema.MetadataColumns;
import dev.lopper.schema.PartitionSet;
import dev.lopper.schema.Partitioning;
import dev.lopper.schema.TableDefinition;
import dev.lopper.schema.TableName;
import dev.lopper.schema.Type;
import dev.lopper.schema.Value;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Seeded names and values, in every kind of statement. The sandbox runs it and ZetaSQL judges it.
 */
class TextStaysTextTest {
  private static final String PROJECT = "analytics";
  private static final List<String> TRAPS =
      List.of(
          PROJECT, "names", "T", "t_", "s", "S_", "B", "C", "D", "G", "M", "select", "FROM", "null",
          "default", "ordinal", "total", "weight", "balance", "part_0", "%s", "%1", "1st", "a--b",
          "a#b", "it's");
  private static final String IN_NAMES = "aZ9_-&%=+:'<>#| éß漢";
  private static final String IN_TEXT = IN_NAMES + "`\\\"\n\r\t\0\u007f\u0085\u2028/*;?@${}x😀";

  private static Sandbox sandbox;
  private static ZetaSqlOracle oracle;
  private static DestinationClient warehouse;

  @BeforeAll
  static void start(@TempDir Path directory) {
    sandbox = Sandbox.start(directory, 0);
    oracle = ZetaSqlOracle.watch(sandbox);
    warehouse = Loopback.warehouse(PROJECT, "US", sandbox.url().toString());
  }

  @AfterEach
  void everyStatementWasValid() {
    oracle.assertAllValid();
  }

  @AfterAll
  static void stop() {
    sandbox.close();
  }

  private static String text(Random random, String alphabet) {
    int[] letters = alphabet.codePoints().toArray();
    return random
        .ints(1 + random.nextInt(12), 0, letters.length)
        .mapToObj(i -> Character.toString(letters[i]))
        .collect(Collectors.joining());
  }

  private static String run(String sql) {
    String id = UUID.randomUUID().toString();
    warehouse.jobs().query(id, sql, null);
    assertThat(finished(id).failure()).as(sql).isNull();
    return id;
  }

  private static List<Row> rows(String sql, Columns columns) {
    List<Row> rows = new ArrayList<>();
    warehouse.jobs().read(run(sql), columns, rows::add);
    return rows;
  }

  private static void fill(TableDefinition table, Iterable<Row> rows) {
    warehouse.catalog().create(table);
    String id = UUID.randomUUID().toString();
    warehouse.jobs().load(id, table.name(), rows);
    assertThat(finished(id).failure()).isNull();
  }

  private static JobStatus finished(String id) {
    return Awaitility.await()
        .pollDelay(Duration.ZERO)
        .pollInSameThread()
        .until(() -> warehouse.jobs().status(id).orElseThrow(), JobStatus::done);
  }

  @Test
  void anyTextIsOneLiteralAndOneName() {
    Random random = new Random(1);
    List<String> texts = Stream.generate(() -> text(random, IN_TEXT)).limit(300).toList();
    String sql =
        texts.stream()
            .map(text -> "STRUCT(%s AS %s).%2$s".formatted(Sql.string(text), Sql.name(text)))
            .collect(Collectors.joining(", ", "SELECT [", "]"));
    Columns result =
        Columns.of(List.of(Column.of("a", Type.STRING).withMode(Column.Mode.REPEATED)));

    assertThat(((Value.Items) rows(sql, result).get(0).get(0)).items())
        .containsExactlyElementsOf(texts.stream().map(Value.Scalar::new).toList());
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3})
  void anyColumnNamesWorkInEveryStatement(int seed) {
    Random random = new Random(seed);
    List<String> names = new ArrayList<>(TRAPS);
    IntStream.range(0, 8).forEach(i -> names.add(text(random, IN_NAMES) + "_" + i));
    Collections.shuffle(names, random);
    List<String> key = names.subList(1, 4);
    Columns columns =
        Columns.of(
            names.stream()
                .map(name -> Column.of(name, name.equals(names.get(0)) ? Type.DATE : Type.STRING))
                .toList());
    List<Value> values = new ArrayList<>(List.of(new Value.Scalar("2026-01-01")));
    names.stream().skip(1).forEach(name -> values.add(new Value.Scalar(text(random, IN_TEXT))));
    Row row = new Row(columns, values);
    Partitioning daily = Partitioning.byTime(names.get(0), Type.DATE, Granularity.DAILY);
    PartitionSet day = PartitionSet.of(List.of(daily.partitionOf(values.get(0))));
    TableName name = warehouse.table("names", "order by-é " + seed);
    List<Column> stored = new ArrayList<>(columns.list());
    stored.add(Column.DELETED_AT);
    TableDefinition target = new TableDefinition(name, stored, daily, List.of(), null, true);
    warehouse.catalog().create(target);

    Staging staging =
        new Staging(columns, List.of(new StagedRow(row, true, false, true, false, false)));
    StagedJoin staged =
        new StagedJoin(target, key, MetadataColumns.NONE, staging, name.sibling("staging" + seed));
    fill(
        TableDefinition.unpartitioned(staged.stagingTable(), staging.columns().list()),
        staging.content());
    MergeSql merges = new MergeSql(staged, Deletes.SOFT, Instant.EPOCH);
    run(merges.merge(staging.all(), day, MergeSql.Inserting.ALL));
    assertThat(rows(ScanSql.allColumns(target, day), columns)).containsExactly(row);

    StagedJoin copy =
        new StagedJoin(
            target,
            key,
            MetadataColumns.NONE,
            new Staging(columns, Staging.Kind.ROWS),
            name.sibling("copy" + seed));
    List<Value> changed = new ArrayList<>(values);
    changed.set(4, Value.NULL);
    fill(copy.stagingDefinition(), List.of(copy.staging().row(changed)));
    CompareSql comparison = new CompareSql(copy);
    assertThat(rows(comparison.differences(day, 10), comparison.result()))
        .extracting(difference -> difference.get(CompareSql.DIFFERING.name()))
        .containsExactly(new Value.Scalar("," + names.get(4)));

    LookupSql lookups = new LookupSql(staged);
    FillSql filling = new FillSql(comparison.join(), Deletes.SOFT);
    DuplicateSql duplicates = new DuplicateSql(target, key, MetadataColumns.NONE);
    DuplicateRanking ranking =
        new DuplicateRanking(
            new DuplicateSql.Preference(names.get(5), true), comparison.join(), true);
    TableName saved = name.sibling("saved" + seed);
    warehouse.catalog().create(duplicates.savedRows(saved));
    RepartitionSql repartition = new RepartitionSql(target, target);
    Stream.of(
            merges.insert(staging.all()),
            MergeSql.markAll(target, MetadataColumns.NONE, null, Instant.EPOCH, null),
            lookups.locate(staging.all(), day),
            lookups.read(columns.list(), null),
            filling.countMatches(),
            filling.insert(day),
            filling.upsert(day, false),
            filling.move(day, day),
            filling.countUnwritten(day),
            filling.readMatches(columns.list()),
            new SurplusSql(List.of(comparison.join()), Deletes.SOFT, List.of(), List.of(), null)
                .remove(day),
            CountSql.alive(target, MetadataColumns.NONE, daily),
            new DigestSql(target, columns.list(), key, MetadataColumns.NONE).byPartition(daily),
            duplicates.find(10),
            duplicates.save(saved, day, ranking),
            duplicates.count(ranking),
            duplicates.countFirst(saved, ranking),
            duplicates.preview(names, day, ranking, 10),
            duplicates.keepFirst(saved, day, ranking),
            repartition.insert(day),
            repartition.mismatches())
        .forEach(warehouse.jobs()::dryRun);
  }
}
