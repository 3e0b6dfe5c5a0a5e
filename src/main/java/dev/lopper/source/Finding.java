package dev.lopper.source;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.swagger.v3.oas.annotations.media.Schema;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The outcome of one check of a preflight.
 *
 * @param check what was checked, in a word or two
 * @param sql the statements that fix it, if any can
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
@Schema(name = "SourceFinding")
public record Finding(String check, Level level, String message, @Nullable String sql) {
  /** An error stops capture; a warning is worth knowing. */
  public enum Level {
    OK,
    WARNING,
    ERROR
  }

  public static Finding ok(String check, String message) {
    return new Finding(check, Level.OK, message, null);
  }

  public static Finding warning(String check, String message, @Nullable String sql) {
    return new Finding(check, Level.WARNING, message, sql);
  }

  public static Finding error(String check, String message, @Nullable String sql) {
    return new Finding(check, Level.ERROR, message, sql);
  }

  /** The errors and their remedies as one text, which is empty if there are none. */
  public static String errorsIn(List<Finding> findings) {
    return findings.stream()
        .filter(finding -> finding.level == Level.ERROR)
        .map(Finding::text)
        .collect(Collectors.joining(" "));
  }

  /** The message and its remedy as one text. */
  public String text() {
    return sql == null ? message : message + " Run: " + sql.replace('\n', ' ');
  }
}
