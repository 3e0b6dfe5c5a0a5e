package dev.lopper.change;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lopper.schema.Column;
import dev.lopper.schema.Columns;
import dev.lopper.schema.Type;
import dev.lopper.schema.Value;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/** Replaces the values of some columns by the HMAC-SHA-256 of their text, in lower-case hex. */
public final class ColumnHasher {
  public static final ColumnHasher NONE = new ColumnHasher(Set.of(), null);
  public static final int LENGTH = 64;

  /** What a hash looks like, to Java and to BigQuery. */
  public static final Pattern FORM = Pattern.compile("^[0-9a-f]{64}$");

  private static final String ALGORITHM = "HmacSHA256";

  private final Set<String> names;
  private final @Nullable Mac mac;

  private ColumnHasher(Collection<String> names, @Nullable Mac mac) {
    this.names = names.stream().map(Column::fold).collect(Collectors.toSet());
    this.mac = mac;
  }

  public static ColumnHasher of(Collection<String> names, String secret) {
    try {
      Mac mac = Mac.getInstance(ALGORITHM);
      mac.init(new SecretKeySpec(secret.getBytes(UTF_8), ALGORITHM));
      return new ColumnHasher(names, mac);
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("Every Java runtime has " + ALGORITHM, e);
    }
  }

  /** The column that holds another's hashes. */
  public static Column stored(Column column) {
    return Column.of(column.name(), Type.STRING)
        .withMode(column.required() ? Column.Mode.REQUIRED : Column.Mode.NULLABLE);
  }

  public static boolean fitsIn(Column column) {
    Long longest = column.traits().maxLength();
    return column.typeName().equals("STRING") && (longest == null || longest >= LENGTH);
  }

  /** The same secret for other columns. */
  public ColumnHasher covering(Collection<String> others) {
    return new ColumnHasher(others, mac);
  }

  public boolean any() {
    return !names.isEmpty();
  }

  public boolean covers(String name) {
    return any() && names.contains(Column.fold(name));
  }

  public String hash(String text) {
    Mac shared = Objects.requireNonNull(mac);
    synchronized (shared) {
      return HexFormat.of().formatHex(shared.doFinal(text.getBytes(UTF_8)));
    }
  }

  /** NULL stays NULL, and a value that was not sent stays unsent. */
  public Value hash(Value value) {
    return value instanceof Value.Absent ? value : new Value.Scalar(hash(text(value)));
  }

  public Change hash(Change change) {
    return replacing(change, this::hash);
  }

  /** For columns that may hold hashes already, which stay as they are. */
  public Change hashUnlessHashed(Change change) {
    return replacing(change, value -> FORM.matcher(text(value)).matches() ? value : hash(value));
  }

  /** The change as if it had not sent these columns. */
  public Change unsent(Change change) {
    return replacing(change, value -> Value.UNSENT);
  }

  private Change replacing(Change change, UnaryOperator<Value> replacement) {
    return change.as(
        change.op(),
        replacing(change.before(), replacement),
        replacing(change.after(), replacement));
  }

  private @Nullable Row replacing(@Nullable Row row, UnaryOperator<Value> replacement) {
    if (row == null) {
      return null;
    }
    Columns columns = row.columns();
    List<Value> values = new ArrayList<>(row.values());
    for (String name : names) {
      int position = columns.indexOf(name);
      if (position >= 0) {
        values.set(position, replacement.apply(values.get(position)));
        Column column = columns.get(position);
        columns = column.equals(stored(column)) ? columns : columns.with(stored(column));
      }
    }
    return new Row(columns, values);
  }

  private static String text(Value value) {
    if (value instanceof Value.Items items) {
      return items.items().stream()
          .map(ColumnHasher::text)
          .collect(Collectors.joining(",", "[", "]"));
    }
    return value instanceof Value.Scalar scalar ? scalar.text() : "null";
  }
}
