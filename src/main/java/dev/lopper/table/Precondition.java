package dev.lopper.table;

import dev.lopper.support.RefusedException;
import dev.lopper.support.RefusedException.Reason;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The {@code If-Match} and {@code If-None-Match} of an edit. */
public record Precondition(@Nullable String ifMatch, @Nullable String ifNoneMatch) {
  public static final Precondition NONE = new Precondition(null, null);
  public static final Precondition CREATE_ONLY = new Precondition(null, "*");

  public static Precondition atVersion(long version) {
    return new Precondition("\"" + version + "\"", null);
  }

  public void check(String name, @Nullable ReplicatedTable current) {
    if (ifMatch != null && !matches(ifMatch, current)) {
      throw RefusedException.of(
          Reason.PRECONDITION_FAILED,
          "The table '"
              + name
              + "' has changed since you read it. Read it again, and redo your edit.");
    }
    if (ifNoneMatch != null && matches(ifNoneMatch, current)) {
      throw RefusedException.of(
          Reason.PRECONDITION_FAILED, "A table named '" + name + "' exists already.");
    }
  }

  // Proxies that compress weaken a tag, and people leave its quotes out.
  private static boolean matches(String header, @Nullable ReplicatedTable current) {
    return current != null
        && Arrays.stream(header.split(",", -1))
            .map(tag -> tag.strip().replace("W/", "").replace("\"", ""))
            .anyMatch(tag -> tag.equals("*") || tag.equals(Long.toString(current.version())));
  }
}
