package dev.lopper.lifecycle;

import dev.lopper.access.AuditLog;
import dev.lopper.inbox.PendingTruncates;
import dev.lopper.merge.Flushes;
import dev.lopper.source.Connectors;
import dev.lopper.support.RefusedException;
import dev.lopper.table.HoldCause;
import dev.lopper.table.Holds;
import dev.lopper.table.ReplicatedTable;
import dev.lopper.table.TableSettings.OnTruncate;
import dev.lopper.table.TableStates;
import java.util.Locale;
import org.springframework.stereotype.Service;
import org.springframework.transaction.support.TransactionTemplate;

/** Takes a user's answer to a TRUNCATE that waits for one. The next TRUNCATE asks again. */
@Service
public class TruncateDecisions {
  private final PendingTruncates truncates;
  private final Connectors connectors;
  private final TableStates states;
  private final Holds holds;
  private final Flushes flushes;
  private final AuditLog audit;
  private final TransactionTemplate transaction;

  TruncateDecisions(
      PendingTruncates truncates,
      Connectors connectors,
      TableStates states,
      Holds holds,
      Flushes flushes,
      AuditLog audit,
      TransactionTemplate transaction) {
    this.truncates = truncates;
    this.connectors = connectors;
    this.states = states;
    this.holds = holds;
    this.flushes = flushes;
    this.audit = audit;
    this.transaction = transaction;
  }

  public void apply(ReplicatedTable table) {
    decide(table, OnTruncate.APPLY);
  }

  public void ignore(ReplicatedTable table) {
    decide(table, OnTruncate.IGNORE);
  }

  private void decide(ReplicatedTable table, OnTruncate answer) {
    transaction.executeWithoutResult(
        status -> {
          states.lock(table.id());
          if (!truncates.of(table).contains(OnTruncate.HOLD)) {
            throw RefusedException.conflict(
                "No TRUNCATE of '" + table.name() + "' waits for an answer.");
          }
          if (answer == OnTruncate.IGNORE) {
            // First, since it stops the topic's reader from adding another.
            connectors.of(table).ifPresent(source -> source.truncateIgnored(table));
          }
          truncates.answer(table.id(), answer);
          holds.release(table.id(), HoldCause.TRUNCATE);
          String action = answer.name().toLowerCase(Locale.ROOT) + " truncate";
          audit.record(action, "table", table.name(), null, null);
        });
    flushes.flushNow(table);
  }
}
