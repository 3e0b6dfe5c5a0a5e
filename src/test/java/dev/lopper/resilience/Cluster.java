package dev.lopper.resilience;

import static org.awaitility.Awaitility.await;

import dev.lopper.sandbox.Sandbox;
import dev.lopper.testing.Api;
import dev.lopper.testing.LopperProcess;
import dev.lopper.testing.SandboxClient;
import dev.lopper.testing.Scratch;
import dev.lopper.testing.TestPostgres;
import dev.lopper.testing.TestTable;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ThreadLocalRandom;
import org.springframework.jdbc.core.simple.JdbcClient;

/** Two replicas, each a process, over one PostgreSQL and one sandbox. */
final class Cluster implements AutoCloseable {
  final Path folder = Scratch.folder();
  final Sandbox sandbox = Sandbox.start(folder, 0);
  final SandboxClient bigQuery = new SandboxClient(sandbox.url().toString());
  final TestPostgres postgres = new TestPostgres();
  final String database = postgres.createDatabase();
  final JdbcClient jdbc = postgres.jdbc(database);
  final List<LopperProcess> replicas = List.of(replica(), replica());

  private final List<LopperProcess> serving = new CopyOnWriteArrayList<>();

  private LopperProcess replica() {
    LopperProcess replica = new LopperProcess();
    return replica
        .with(postgres.variables(database))
        .with("LOPPER_SANDBOX_URL", sandbox.url().toString())
        // Long enough to catch a replica in the task run in which it sent a job.
        .withJvmOption("-Dlopper.job-wait=30s")
        .withJvmOption("-Ddb-scheduler.scheduler-name=" + replica.url());
  }

  /** A replica that is in service, as a load balancer would choose it. */
  Api api() {
    LopperProcess[] choice = serving.toArray(LopperProcess[]::new);
    return choice[ThreadLocalRandom.current().nextInt(choice.length)].api();
  }

  /** Waits until the replica is ready, and sends it requests from then on. */
  void addToService(LopperProcess replica) {
    serving.add(replica.awaitReady());
  }

  void removeFromService(LopperProcess replica) {
    serving.remove(replica);
  }

  Optional<String> flusherOf(TestTable table) {
    return jdbc.sql(
            """
            SELECT picked_by FROM scheduled_tasks JOIN replicated_table t ON t.id::text = task_instance
            WHERE task_name = 'flush' AND picked AND t.name = ?
            """)
        .param(table.name)
        .query(String.class)
        .optional();
  }

  /** The replica that is running the table's merge task. */
  LopperProcess awaitFlusherOf(TestTable table) {
    String url = await().until(() -> flusherOf(table), Optional::isPresent).orElseThrow();
    return replicas.stream().filter(replica -> replica.url().equals(url)).findAny().orElseThrow();
  }

  long flushesDone(TestTable table) {
    return jdbc.sql(
            "SELECT count(*) FROM run JOIN replicated_table t ON t.id = table_id"
                + " WHERE state = 'DONE' AND t.name = ?")
        .param(table.name)
        .query(Long.class)
        .single();
  }

  /** Whether a connection to the database meets this condition on pg_stat_activity. */
  boolean anySession(String condition) {
    return jdbc.sql("SELECT count(*) > 0 FROM pg_stat_activity WHERE " + condition)
        .query(Boolean.class)
        .single();
  }

  @Override
  public void close() {
    replicas.forEach(LopperProcess::close);
    sandbox.close();
    postgres.close();
    Scratch.delete(folder);
  }
}
