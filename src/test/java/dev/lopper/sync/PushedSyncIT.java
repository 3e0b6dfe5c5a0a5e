package dev.lopper.sync;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.lopper.testing.LopperIT;
import dev.lopper.testing.TestSync;
import dev.lopper.testing.TestTable;
import dev.lopper.testing.Visitor;
import java.net.URI;
import java.util.Map;
import org.junit.jupiter.api.Test;

class PushedSyncIT extends LopperIT {
  private static String insert(int id) {
    return "{'op':'insert','after':{'id':%d,'created_at':'2026-01-01T00:00:00Z'}}".formatted(id);
  }

  @Test
  void aSyncMergesWhatWasPushedAndWaitsForAPausedTable() {
    TestTable table = new TestTable(api, bigQuery).save().push(insert(1));
    new TestSync(api, table.route()).awaitDone();
    assertThat(table.rows("id")).containsExactly("1");

    table.ask("pause").push(insert(2));
    TestSync sync = new TestSync(api, table.route());
    sync.awaitWaiting("paused");
    table.ask("resume");
    sync.awaitDone();
    assertThat(table.rows("id")).containsExactly("1", "2");
  }

  @Test
  void aSyncFailsIfTheTargetIsGoneOrTheTableIsDeleted() {
    TestTable table = new TestTable(api, bigQuery).save();
    bigQuery.execute("DROP TABLE " + table.target());
    assertThat(new TestSync(api, table.route()).awaitFailure()).contains("no longer exists");

    table.ask("pause").push(insert(1));
    TestSync sync = new TestSync(api, table.route());
    api.delete(table.route() + "?force=true").expect(204);
    assertThat(sync.awaitFailure()).contains("deleted");
    api.post(table.route() + "/sync").expect(404);
    api.get("/api/v1/syncs/none").expect(404);
  }

  @Test
  void theTablesButtonStartsASyncAndLeadsToItsPage() {
    TestTable table =
        new TestTable(api, bigQuery).save().push("{'op': 'insert', 'after': {'id': 1}}");
    Visitor admin = Visitor.signedIn(api.url(), "admin", ADMIN_PASSWORD);
    String page =
        URI.create(
                admin
                    .post("/tables/" + table.name + "/sync", Map.of())
                    .expect(302)
                    .header("Location"))
            .getPath();

    await().until(() -> api.get("/api/v1" + page).json().get("state").asString(), "DONE"::equals);
    assertThat(table.rows("id")).containsExactly("1");
    assertThat(admin.get(page).expect(200).text()).contains(table.name, "Done");
  }
}
