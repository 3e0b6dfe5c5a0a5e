package dev.lopper.source.postgres;

import static dev.lopper.source.postgres.Shop.LARGE;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/**
 * Random writes and migrations of one table, from a seed. Each statement suits the table as it is.
 */
final class RandomMigrations {

  static final String SHAPE =
      "(id int PRIMARY KEY, created_at timestamptz NOT NULL, tenant int NOT NULL, a int, b text)";
  static final String FILL =
      "INSERT INTO $T SELECT n, '2026-01-01Z'::timestamptz + n % 5 * interval '1 day', n % 3, n, 'b' || n FROM generate_series(1, 20) n";

  /** So few that they are used again and again. */
  private static final List<String> NAMES = List.of("a", "b", "c", "d", "e");

  private final Shop.Copy table;
  private final Random random;
  private final List<String> history = new ArrayList<>();

  /** Whether each column outside the key holds text, by name. */
  private final Map<String, Boolean> columns = new LinkedHashMap<>();

  private String id = "id";
  private String time = "created_at";
  private boolean wideKey;
  private int serial = 100;

  RandomMigrations(Shop.Copy table, long seed) {
    this.table = table;
    this.random = new Random(seed);
    columns.put("a", false);
    columns.put("b", true);
  }

  /** A few transactions, some of which have a migration among their writes. */
  void runSome() {
    for (int i = random.nextInt(3); i >= 0; i--) {
      List<String> statements = new ArrayList<>();
      for (int j = random.nextInt(5); j >= 0; j--) {
        statements.add(random.nextInt(3) == 0 ? migration() : write());
      }
      String transaction = String.join("; ", statements);
      history.add(transaction.replace(LARGE, "large"));
      table.run(transaction);
    }
  }

  void note(String event) {
    history.add("-- " + event);
  }

  String history() {
    return String.join("\n", history);
  }

  private String write() {
    String some = " WHERE %s %% 7 = %d".formatted(id, random.nextInt(7));
    String column = anyColumn();
    return switch (random.nextInt(7)) {
      case 0, 1 ->
          "INSERT INTO $T (%s, %s, tenant) VALUES (%d, %s, %d) ON CONFLICT DO NOTHING"
              .formatted(id, time, random.nextInt(40), day(), random.nextInt(3));
      case 2, 3 -> "UPDATE $T SET %s = %s%s".formatted(column, value(column), some);
      case 4 -> "UPDATE $T SET %s = %s%s".formatted(time, day(), some);
      case 5 ->
          "UPDATE $T SET %1$s = %2$d WHERE ctid = (SELECT ctid FROM $T%3$s ORDER BY %1$s, tenant LIMIT 1) AND NOT EXISTS (SELECT FROM $T WHERE %1$s = %2$d)"
              .formatted(id, random.nextInt(40), some);
      default -> "DELETE FROM $T WHERE %s %% 17 = %d".formatted(id, random.nextInt(17));
    };
  }

  private String migration() {
    String column = anyColumn();
    List<String> free = NAMES.stream().filter(name -> !columns.containsKey(name)).toList();
    String unused = free.isEmpty() ? null : free.get(random.nextInt(free.size()));
    int kind = random.nextInt(13);
    if (kind <= 2 && unused != null) {
      boolean text = random.nextBoolean();
      columns.put(unused, text);
      String initial =
          List.of("", " DEFAULT '" + ++serial + "'", " DEFAULT (random() * 1000)::int").get(kind);
      return "ALTER TABLE $T ADD " + unused + (text ? " text" : " int") + initial;
    }
    if (kind <= 4 && unused != null) {
      columns.put(unused, columns.remove(column));
      return "ALTER TABLE $T RENAME " + column + " TO " + unused;
    }
    if (kind <= 6 && columns.size() > 1) {
      columns.remove(column);
      return "ALTER TABLE $T DROP " + column;
    }
    if (kind <= 8) {
      boolean text = random.nextBoolean();
      columns.put(column, text);
      return "ALTER TABLE $T ALTER %1$s DROP DEFAULT, ALTER %1$s TYPE %2$s USING length(%1$s::text) + %3$d"
          .formatted(column, text ? "text" : "int", ++serial);
    }
    return switch (kind) {
      case 9 -> renameKeyOrPartitionColumn();
      case 10 -> changeKey();
      case 11 -> "CLUSTER $T USING $T_pkey";
      default ->
          "ALTER TABLE $T ALTER %1$s TYPE int USING %1$s + %2$d".formatted(id, random.nextInt(2));
    };
  }

  private String renameKeyOrPartitionColumn() {
    String name = "n" + ++serial;
    String old;
    if (random.nextBoolean()) {
      old = id;
      id = name;
    } else {
      old = time;
      time = name;
    }
    return "ALTER TABLE $T RENAME " + old + " TO " + name;
  }

  private String changeKey() {
    wideKey = !wideKey;
    return "DELETE FROM $T x USING $T y WHERE x.%1$s = y.%1$s AND x.tenant > y.tenant; ALTER TABLE $T DROP CONSTRAINT $T_pkey, ADD PRIMARY KEY (%2$s%1$s)"
        .formatted(id, wideKey ? "tenant, " : "");
  }

  private String anyColumn() {
    return List.copyOf(columns.keySet()).get(random.nextInt(columns.size()));
  }

  private String value(String column) {
    if (random.nextInt(6) == 0) {
      return "NULL";
    }
    return columns.get(column) && random.nextInt(4) == 0
        ? "left(" + LARGE + ", 4000) || " + ++serial
        : "'" + ++serial + "'";
  }

  private String day() {
    return "'2026-01-0" + (1 + random.nextInt(9)) + "Z'";
  }
}
