package dev.lopper.bigquery;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.lopper.bigquery.sql.DigestSql;
import dev.lopper.bigquery.sql.FillSql;
import dev.lopper.bigquery.sql.Sql;
import dev.lopper.bigquery.sql.StagedJoin;
import dev.lopper.bigquery.sql.Staging;
import dev.lopper.change.Deletes;
import dev.lopper.change.Row;
import dev.lopper.sandbox.Sandbox;
import dev.lopper.sandbox.ZetaSqlOracle;
import dev.lopper.schema.Column;
import dev.lopper.schema.Columns;
import dev.lopper.schema.IntegerRange;
import dev.lopper.schema.JsonText;
import dev.lopper.schema.MetadataColumns;
import dev.lopper.schema.Partitioning;
import dev.lopper.schema.Scalars;
import dev.lopper.schema.TableDefinition;
import dev.lopper.schema.Type;
import dev.lopper.schema.Value;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.function.Consumer;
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
import org.junit.jupiter.params.provider.MethodSource;

/** Java's digest of a row, beside that of the sandbox and that of Google's reference engine. */
class DigestTest {
  private static final Column ID = Column.of("id", Type.INT64);
  private static final Partitioning ROW_BY_ROW =
      Partitioning.byRange("id", new IntegerRange(0, 1000, 1));
  private static final Column TEXT = Column.of("v", Type.STRING);

  private static Sandbox sandbox;
  private static ZetaSqlOracle oracle;
  private static DestinationClient client;

  /** Values of one column, no two of which are equal. */
  record Samples(Column column, List<Value> values) {
    @Override
    public String toString() {
      return column.typeName();
    }
  }

  @BeforeAll
  static void start(@TempDir Path directory) {
    sandbox = Sandbox.start(directory, 0);
    oracle = ZetaSqlOracle.watch(sandbox);
    client = Loopback.warehouse("analytics", "US", sandbox.url().toString());
  }

  @AfterEach
  void everyStatementWasValid() {
    oracle.assertAllValid();
  }

  @AfterAll
  static void stop() {
    sandbox.close();
  }

  static Stream<Samples> samples() {
    String doubles =
        new Random(1)
            .longs(100)
            .mapToDouble(Double::longBitsToDouble)
            .filter(Double::isFinite)
            .mapToObj(Double::toString)
            .collect(Collectors.joining("|"));
    Column list = TEXT.withMode(Column.Mode.REPEATED);
    Column pair = struct(TEXT.withName("a"), list.withName("b"));
    return Stream.of(
        of(Type.BOOL, "true|false"),
        of(Type.INT64, "-0|1|-1|9223372036854775807|-9223372036854775808"),
        of(
            Type.FLOAT64,
            "-0.0|1|0.1|0.3|0.30000000000000004|1e23|1e-5|4.9e-324|1.7976931348623157e308"
                + "|1000000000000000.25|NaN|inf|-inf|"
                + doubles),
        of(Type.NUMERIC, "-0.00|1.50|100|1e3|-0.000000001|99999999999999999999999999999.999999999"),
        of(Type.BIGNUMERIC, "0|1.50|100|1e-38|-1e38|0.1"),
        of(Type.STRING, "| |a|A|a,|null|é|e\u0301|😀|\"\\\n|" + "long".repeat(1000)),
        of(Type.BYTES, "|\\x00|\\x0000|\\xff2c"),
        of(Type.DATE, "0001-01-01|1969-12-31|2026-02-03|9999-12-31"),
        of(Type.TIME, "00:00:00|00:00:00.000001|12:30:00.5|23:59:59.999999"),
        of(Type.DATETIME, "0001-01-01|1969-12-31 23:59:59.5|9999-12-31 23:59:59.999999"),
        of(Type.TIMESTAMP, "0001-01-01|1970-01-01 01:00:00.12+02|9999-12-31 23:59:59.999999"),
        of(
            Type.INTERVAL,
            "PT0S|P1M|P30D|PT720H|P-14M3DT-4H-5M-6.7S|PT-0.000001S|PT0.5S|P10000Y|PT87840000H"),
        of(
            Type.JSON,
            """
            null|"null"|""|{}|[]|true|1|"1"|1.50|-0|1e3|0.0001|0.00001|1e15|123456789012345.6|1e100\
            |18446744073709551615|18446744073709551616|0.12345678901234567890|1e400|[1,2]|[2,1]\
            |{"b": 1, "aa": {"z": [null], "Z": 2.0}, "": 3}|{"a": 1, "a": 2}|{"😀": 1, "\uFFFD": 2}\
            |"\\u001f\\u007f\\b\\f\\n\\r\\t\\"\\\\\\/é\\u2028😀"|[0.0, -0.0]\
            """),
        of(range(Type.DATE), "[,)|[2026-01-01,)|[,2026-01-01)|[0001-01-01,9999-12-31)"),
        of(range(Type.DATETIME), "[2026-01-01 00:00:00.5,)|[,2026-01-01 00:00:00)"),
        of(range(Type.TIMESTAMP), "[1969-01-01 00:00:00.5Z,2026-01-01 00:00:00Z)"),
        new Samples(
            list, List.of(texts(), texts(""), texts("a", "b"), texts("b", "a"), texts("a,b"))),
        new Samples(
            pair,
            List.of(
                Value.NULL,
                items(Value.NULL, texts()),
                items(new Value.Scalar("a"), texts()),
                items(Value.NULL, texts("a")))),
        new Samples(
            struct(TEXT, TEXT.withName("w")).withMode(Column.Mode.REPEATED),
            List.of(
                items(),
                items(texts("a", "b")),
                items(texts("a", "b"), texts("a", "b")),
                items(items(Value.NULL, Value.NULL)))));
  }

  @ParameterizedTest
  @MethodSource("samples")
  void theSandboxAgreesOnEachValueAndNoTwoValuesShareADigest(Samples samples) {
    List<Digest> expected = inJava(samples);

    assertThat(expected).doesNotHaveDuplicates();
    assertThat(inSandbox(samples, List.of())).isEqualTo(expected);
  }

  @ParameterizedTest
  @MethodSource("samples")
  void googlesReferenceEngineAgreesOnEachValue(Samples samples) {
    assumeTrue(ZetaSqlOracle.isAvailable());
    TableDefinition table = tableOf(samples.column());
    String sql =
        "WITH %s AS (%s) SELECT FORMAT('%%d %%.0f %%.0f', total, high, low) FROM (%s) ORDER BY ordinal"
            .formatted(
                Sql.name(table.name()),
                rowsOf(samples),
                new DigestSql(table, List.of(samples.column()), List.of(), MetadataColumns.NONE)
                    .byPartition(ROW_BY_ROW));

    assertThat(ZetaSqlOracle.evaluate(sql))
        .isEqualTo(inJava(samples).stream().map(d -> "1 " + d.high() + " " + d.low()).toList());
  }

  @Test
  void aNullArrayIsAnEmptyOne() {
    Samples arrays = new Samples(TEXT.withMode(Column.Mode.REPEATED), List.of(Value.NULL, texts()));
    Digest empty = inJava(arrays).get(1);

    assertThat(inJava(arrays)).containsExactly(empty, empty);
    assertThat(inSandbox(arrays, List.of())).containsExactly(empty, empty);
  }

  @Test
  void caseCountsUnlessAKeyIgnoresIt() {
    Column anyCase =
        new Column(
            "v",
            Type.STRING,
            Column.Mode.NULLABLE,
            List.of(),
            new Column.Traits(null, null, null, null, false, true));
    Samples spellings = of(anyCase, "Éa|éA");
    Digest folded =
        new RowHasher(List.of(anyCase), List.of("v")).digest(List.of(new Value.Scalar("ÉA")));

    assertThat(inSandbox(spellings, List.of("v"))).startsWith(folded, folded);
    assertThat(inSandbox(spellings, List.of()))
        .isEqualTo(inJava(spellings))
        .doesNotHaveDuplicates();
  }

  @Test
  void onlyTheOrderOfRowsMakesNoDifference() {
    assertThat(sum("1|a|b", "2|c|d")).isEqualTo(sum("2|c|d", "1|a|b"));
    assertThat(
            List.of(
                sum("1|a|b", "2|c|d"),
                sum("1|c|b", "2|a|d"),
                sum("1|b|a", "2|c|d"),
                sum("1|ab|", "2|c|d"),
                sum("1|a|b", "1|a|b"),
                sum("2|c|d", "2|c|d")))
        .doesNotHaveDuplicates();
  }

  private static Digest sum(String... rows) {
    RowHasher hasher = new RowHasher(List.of(ID, TEXT, TEXT.withName("w")), List.of("id"));
    return Arrays.stream(rows)
        .map(row -> hasher.digest(texts(row.split("\\|", -1)).items()))
        .reduce(Digest::plus)
        .orElseThrow();
  }

  private static List<Digest> inJava(Samples samples) {
    RowHasher hasher = new RowHasher(List.of(samples.column()), List.of());
    return samples.values().stream().map(value -> hasher.digest(List.of(value))).toList();
  }

  /** The values are staged and written as a backfill would, each to a partition of its own. */
  private static List<Digest> inSandbox(Samples samples, List<String> key) {
    TableDefinition table = tableOf(samples.column());
    Staging staging = new Staging(Columns.of(table.columns()), Staging.Kind.ROWS);
    StagedJoin join =
        new StagedJoin(
            table,
            List.of("id"),
            MetadataColumns.NONE,
            staging,
            table.name().sibling(table.name().table() + "_staged"));
    client.catalog().create(table);
    client.catalog().create(join.stagingDefinition());
    List<Row> rows = new ArrayList<>();
    for (Value value : samples.values()) {
      rows.add(staging.row(List.of(new Value.Scalar(Integer.toString(rows.size())), value)));
    }
    run(id -> client.jobs().load(id, join.stagingTable(), rows));
    run(id -> client.jobs().query(id, new FillSql(join, Deletes.HARD).insert(null), null));
    String sql =
        new DigestSql(table, List.of(samples.column()), key, MetadataColumns.NONE)
            .byPartition(ROW_BY_ROW);
    List<Digest> digests = new ArrayList<>();
    client
        .jobs()
        .read(
            run(id -> client.jobs().query(id, sql + " ORDER BY ordinal", null)),
            DigestSql.RESULT,
            row -> digests.add(Digest.of(new ResultCells(row))));
    return digests;
  }

  private static String run(Consumer<String> job) {
    String id = UUID.randomUUID().toString();
    job.accept(id);
    JobStatus status =
        Awaitility.await()
            .pollDelay(Duration.ZERO)
            .pollInSameThread()
            .until(() -> client.jobs().status(id).orElseThrow(), JobStatus::done);
    assertThat(status.failure()).isNull();
    return id;
  }

  private static TableDefinition tableOf(Column column) {
    return TableDefinition.unpartitioned(
        client.table("digests", "t" + UUID.randomUUID().toString().replace("-", "")),
        List.of(ID, column));
  }

  private static String rowsOf(Samples samples) {
    return IntStream.range(0, samples.values().size())
        .mapToObj(
            i ->
                "SELECT %d AS id, %s AS v"
                    .formatted(i, literal(samples.column(), samples.values().get(i))))
        .collect(Collectors.joining(" UNION ALL "));
  }

  private static String literal(Column column, Value value) {
    if (value instanceof Value.Items nested) {
      List<Value> items = nested.items();
      Column element = column.withMode(Column.Mode.NULLABLE);
      String list =
          IntStream.range(0, items.size())
              .mapToObj(
                  i -> literal(column.repeated() ? element : column.fields().get(i), items.get(i)))
              .collect(Collectors.joining(", "));
      return typeOf(column) + (column.repeated() ? "[" + list + "]" : "(" + list + ")");
    }
    if (!(value instanceof Value.Scalar scalar)) {
      return "CAST(NULL AS " + typeOf(column) + ")";
    }
    return switch (column.type()) {
      case BYTES -> "FROM_BASE64(" + Sql.string(scalar.text()) + ")";
      case JSON ->
          "PARSE_JSON(%s, wide_number_mode => 'round')"
              .formatted(Sql.string(JsonText.quoteWideNumbers(scalar.text())));
      default -> "CAST(" + Sql.string(scalar.text()) + " AS " + typeOf(column) + ")";
    };
  }

  private static String typeOf(Column column) {
    if (column.repeated()) {
      return "ARRAY<" + typeOf(column.withMode(Column.Mode.NULLABLE)) + ">";
    }
    return switch (column.type()) {
      case RANGE -> "RANGE<" + column.traits().rangeOf() + ">";
      case STRUCT ->
          column.fields().stream()
              .map(field -> field.name() + " " + typeOf(field))
              .collect(Collectors.joining(", ", "STRUCT<", ">"));
      default -> column.type().name();
    };
  }

  private static Samples of(Type type, String texts) {
    return of(Column.of("v", type), texts);
  }

  /** The texts between bars, and NULL. */
  private static Samples of(Column column, String texts) {
    Stream<Value> values =
        Arrays.stream(texts.split("\\|", -1)).map(text -> Scalars.parse(column, text));
    return new Samples(column, Stream.concat(values, Stream.of(Value.NULL)).toList());
  }

  private static Column range(Type element) {
    return new Column(
        "v",
        Type.RANGE,
        Column.Mode.NULLABLE,
        List.of(),
        new Column.Traits(null, null, null, element, false, false));
  }

  private static Column struct(Column... fields) {
    return new Column("v", Type.STRUCT, Column.Mode.NULLABLE, List.of(fields), Column.Traits.NONE);
  }

  private static Value.Items texts(String... texts) {
    return items(Arrays.stream(texts).map(Value.Scalar::new).toArray(Value[]::new));
  }

  private static Value.Items items(Value... values) {
    return new Value.Items(List.of(values));
  }
}
