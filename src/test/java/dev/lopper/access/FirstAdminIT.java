package dev.lopper.access;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lopper.testing.TestPostgres;
import java.time.Clock;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.flywaydb.core.Flyway;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;
import tools.jackson.databind.json.JsonMapper;

class FirstAdminIT {
  @Test
  void replicasThatStartTogetherCreateOneAdmin() {
    TestPostgres server = TestPostgres.shared();
    DataSource database =
        new DriverManagerDataSource(
            server.jdbcUrl(server.createDatabase()), server.user(), server.password());
    Flyway.configure().dataSource(database).target("1").load().migrate();
    JdbcClient jdbc = JdbcClient.create(database);
    AccessSettings nothingSet = new AccessSettings("", "", "", List.of());
    AuditLog audit = new AuditLog(jdbc, JsonMapper.shared(), Clock.systemUTC());
    Accounts accounts = new Accounts(jdbc, Clock.systemUTC(), nothingSet, audit);
    FirstAdmin admin =
        new FirstAdmin(
            accounts,
            audit,
            new TransactionTemplate(new JdbcTransactionManager(database)),
            nothingSet);

    Stream.generate(
            () ->
                CompletableFuture.runAsync(
                    admin::generatePasswordOnFirstStart, start -> new Thread(start).start()))
        .limit(4)
        .toList()
        .forEach(CompletableFuture::join);

    assertThat(accounts.all()).hasSize(1);
    assertThat(jdbc.sql("SELECT action FROM audit_entry").query(String.class).list())
        .containsExactly("create");
  }
}
