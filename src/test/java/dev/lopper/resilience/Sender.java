package dev.lopper.resilience;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.lopper.testing.Reply;
import dev.lopper.testing.TestTable;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** Pushes to one table as a careful client does: a batch is repeated until it is accepted. */
final class Sender {
  private static final Executor NEW_THREAD = work -> new Thread(work, "sender").start();
  private static final int NO_ANSWER = 0;

  /** Tests stall the flush that they need, and each further one only costs time. */
  private static final int BATCHES_A_FLUSH = 6;

  final TestTable table;
  final Traffic traffic;

  private final Cluster cluster;
  private volatile boolean wanted;
  private CompletableFuture<Void> sending = CompletableFuture.completedFuture(null);

  Sender(Cluster cluster, String deletes) {
    this.cluster = cluster;
    this.table = new TestTable(null, cluster.bigQuery).with("'deletes': '" + deletes + "'");
    this.traffic = new Traffic(deletes.hashCode(), deletes.equals("SOFT"));
  }

  void start() {
    wanted = true;
    sending =
        CompletableFuture.runAsync(
            () -> {
              for (int batch = 1; wanted; batch++) {
                send("/changes", traffic.changes() == 0 ? traffic.inserts(200) : traffic.mixed(10));
                if (batch % BATCHES_A_FLUSH == 0) {
                  send("/flush", "");
                }
              }
              send("/flush", "");
            },
            NEW_THREAD);
  }

  /** Returns once its last batch is accepted. */
  void stop() {
    wanted = false;
    sending.join();
  }

  private void send(String action, String body) {
    String key = UUID.randomUUID().toString();
    Supplier<Reply> post =
        () -> cluster.api().withHeader("Idempotency-Key", key).post(table.route() + action, body);
    await().pollInSameThread().pollInterval(Duration.ofMillis(250)).until(() -> accepted(post));
  }

  /** A request that is given up on stays open, so a frozen replica meets it when it wakes. */
  private static boolean accepted(Supplier<Reply> post) {
    int status =
        CompletableFuture.supplyAsync(() -> statusOf(post), NEW_THREAD)
            .completeOnTimeout(NO_ANSWER, 5, TimeUnit.SECONDS)
            .join();
    assertThat(status).isIn(202, NO_ANSWER, 503);
    return status == 202;
  }

  private static int statusOf(Supplier<Reply> post) {
    try {
      return post.get().status();
    } catch (UncheckedIOException broken) {
      return NO_ANSWER;
    }
  }
}
