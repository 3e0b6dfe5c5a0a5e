package dev.lopper.source.json;

import dev.lopper.change.Change;
import dev.lopper.schema.Adjustments;
import java.util.Map;

/**
 * A change, and what Debezium says of it.
 *
 * @param snapshot whether it is a row read by a snapshot, not a change from the database's log
 * @param source the plain members of Debezium's {@code source}, such as the position in the log
 * @param adjustments the values that it writes in the nearest form that BigQuery holds
 */
public record Envelope(
    Change change, boolean snapshot, Map<String, String> source, Adjustments adjustments) {}
