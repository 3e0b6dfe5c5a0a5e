package dev.lopper.insight.check;

import io.swagger.v3.oas.annotations.media.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Something in a statement that keeps BigQuery from skipping partitions.
 *
 * @param message what is wrong, and how to write it instead
 * @param filter the condition at fault, if there is one
 * @param rewrite a condition that prunes, and selects the same rows as {@code filter}
 * @param rewrittenSql the whole statement with that rewrite
 * @param rewriteEstimate what that statement would cost
 * @param example a filter that prunes, where none selects the same rows; its bounds are made up
 */
@Schema(name = "Finding")
public record QueryFinding(
    Code code,
    String message,
    @Nullable String table,
    @Nullable String filter,
    @Nullable String rewrite,
    @Nullable String rewrittenSql,
    @Nullable QueryEstimate rewriteEstimate,
    @Nullable String example) {
  static QueryFinding of(Code code, String message, @Nullable String table) {
    return new QueryFinding(code, message, table, null, null, null, null, null);
  }

  QueryFinding priced(QueryEstimate estimate) {
    return new QueryFinding(code, message, table, filter, rewrite, rewrittenSql, estimate, example);
  }

  QueryFinding withoutRewrite() {
    return new QueryFinding(code, message, table, filter, null, null, null, example);
  }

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
    ALWAYS_TRUE,
    FILTER_TOO_LATE,
    OUTER_JOIN_FILTER,
    OUTER_JOIN_NULL_TEST,
    FILTER_ON_SOURCE_ONLY,
    FILTER_ONLY_WHEN_MATCHED,
    NOT_MATCHED_BY_SOURCE,
    BOTH_NOT_MATCHED,
    NOT_PARSED
  }
}
