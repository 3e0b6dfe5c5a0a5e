package dev.lopper.bigquery;

import dev.lopper.schema.TableName;
import java.util.List;

/**
 * What a statement would read.
 *
 * @param hidden whether row-level security hides the bytes, which are then 0
 * @param tables those that it refers to, also through views
 */
public record DryRun(long bytes, boolean hidden, List<TableName> tables) {}
