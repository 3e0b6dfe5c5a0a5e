package dev.lopper.insight.check;

import io.swagger.v3.oas.annotations.media.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Something in a statement that keeps BigQuery from skipping partitions.
 *
 * @param message what is wrong, and how to write it instead
 * @param filter the condition at fault, if there is one
 * @param rewrite SQL in a form that prunes; its bounds may be examples
 */
@Schema(name = "Finding")
public record QueryFinding(
    Code code,
    String message,
    @Nullable String table,
    @Nullable String filter,
    @Nullable String rewrite) {

  /** These names are part of the API. */
  public enum Code {
    NO_PARTITION_FILTER,
    SUBQUERY_BOUND,
    OR_WITH_OTHER_COLUMN,
    COLUMN_COMPARISON,
    ARITHMETIC,
    EXTRACT_PART,
    FORMAT_PATTERN,
    LOCAL_TIME,
    DATETIME_TRUNC,
    DATETIME_CONVERSION,
    WRAPPED_NULL_TEST,
    FUNCTION_ON_COLUMN,
    EXCLUDES_NOTHING,
    FILTER_TOO_LATE,
    OUTER_JOIN_FILTER,
    FILTER_ON_SOURCE_ONLY,
    FILTER_ONLY_WHEN_MATCHED,
    NOT_MATCHED_BY_SOURCE,
    BOTH_NOT_MATCHED,
    NOT_PARSED
  }
}
