package dev.lopper.operation.fill;

import dev.lopper.bigquery.JsonLines;
import dev.lopper.change.Row;
import dev.lopper.inbox.Quarantine;
import dev.lopper.operation.Words;
import dev.lopper.schema.Value;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;

/** The rows that an operation's target cannot store. A chunk that is read twice adds none twice. */
@Repository
public class UnfitRows {
  private static final int LONGEST_ORIGIN = 300;

  private final JdbcClient jdbc;
  private final Quarantine quarantine;

  UnfitRows(JdbcClient jdbc, Quarantine quarantine) {
    this.jdbc = jdbc;
    this.quarantine = quarantine;
  }

  /** Gives the digest by which the row can be forgotten. */
  Optional<byte[]> add(long operationId, Row row, List<String> key, String reason) {
    String origin =
        key.stream()
            .map(name -> name + " " + (row.get(name) instanceof Value.Scalar v ? v.text() : "NULL"))
            .collect(Collectors.joining(", ", "the source's row with ", ""));
    return jdbc.sql(
            """
            INSERT INTO unfit_row SELECT id, sha256(:message), left(:origin, :longest), :message, :reason
            FROM operation WHERE id = :id AND ending IS NULL
            ON CONFLICT (operation_id, digest) DO UPDATE SET reason = excluded.reason RETURNING digest
            """)
        .param("id", operationId)
        .param("message", json(row))
        .param("origin", origin.replace('\0', ' '))
        .param("longest", LONGEST_ORIGIN)
        .param("reason", reason.replace('\0', ' '))
        .query((stored, index) -> stored.getBytes(1))
        .optional();
  }

  void forget(long operationId, List<byte[]> digests) {
    jdbc.sql("DELETE FROM unfit_row WHERE operation_id = ? AND digest = ANY (?)")
        .param(operationId)
        .param(digests.toArray(byte[][]::new))
        .update();
  }

  public long count(long operationId) {
    return jdbc.sql("SELECT count(*) FROM unfit_row WHERE operation_id = ?")
        .param(operationId)
        .query(Long.class)
        .single();
  }

  /** A sentence to add to a summary, or nothing. */
  public String words(long operationId) {
    long rows = count(operationId);
    return rows == 0 ? "" : " Quarantined " + Words.count(rows, "row") + " that did not fit.";
  }

  public void quarantine(long operationId, long tableId) {
    jdbc.sql("SELECT origin, message, reason FROM unfit_row WHERE operation_id = ? ORDER BY origin")
        .param(operationId)
        .query(
            row -> {
              quarantine.addUnreadable(
                  tableId, row.getString(1), row.getBytes(2), row.getString(3));
            });
  }

  private static byte[] json(Row row) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    try {
      JsonLines.write(List.of(row), out);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return out.toByteArray();
  }
}
