package dev.lopper.access;

import dev.lopper.support.RefusedException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Service;

/** Moves every stored secret to the current encryption key, at each start and on request. */
@Service
public class KeyRotation implements SmartInitializingSingleton {
  private static final Logger log = LoggerFactory.getLogger(KeyRotation.class);

  /**
   * What one pass did.
   *
   * @param unreadable where the secrets are that no known key opens; they are left as they were
   */
  public record RotationResult(String keyId, int resealed, List<String> unreadable) {}

  private record Stored(Object id, String sealed) {}

  private final JdbcClient jdbc;
  private final Secrets secrets;
  private final AuditLog audit;
  private final List<SealedColumn> columns;

  KeyRotation(JdbcClient jdbc, Secrets secrets, AuditLog audit, List<SealedColumn> columns) {
    this.jdbc = jdbc;
    this.secrets = secrets;
    this.audit = audit;
    this.columns = columns;
  }

  @Override
  public void afterSingletonsInstantiated() {
    RotationResult result = reseal();
    if (result.resealed() > 0) {
      log.info("Moved {} secrets to encryption key {}", result.resealed(), result.keyId());
    }
    if (!result.unreadable().isEmpty()) {
      log.error(
          "No known key opens these secrets: {}. Add their key to LOPPER_ENCRYPTION_OLD_KEYS,"
              + " or enter them again.",
          result.unreadable());
    }
  }

  public String keyId() {
    return secrets.currentKeyId();
  }

  /** How many stored secrets are not under the current key. */
  public int outstanding() {
    return columns.stream().mapToInt(column -> underOtherKeys(column).size()).sum();
  }

  public RotationResult reseal() {
    int resealed = 0;
    List<String> unreadable = new ArrayList<>();
    for (SealedColumn column : columns) {
      for (Stored stored : underOtherKeys(column)) {
        try {
          resealed += replace(column, stored, secrets.seal(secrets.open(stored.sealed())));
        } catch (RefusedException cannotOpen) {
          unreadable.add(column.table() + " " + stored.id());
        }
      }
    }
    if (resealed > 0) {
      audit.record("reseal", "encryption-key", keyId(), null, Map.of("resealed", resealed));
    }
    return new RotationResult(keyId(), resealed, unreadable);
  }

  private List<Stored> underOtherKeys(SealedColumn column) {
    return jdbc.sql(
            "SELECT \"%2$s\", \"%3$s\" FROM \"%1$s\" WHERE NOT starts_with(\"%3$s\", ?) ORDER BY 1"
                .formatted(column.table(), column.idColumn(), column.column()))
        .param(secrets.currentPrefix())
        .query((row, number) -> new Stored(row.getObject(1), row.getString(2)))
        .list();
  }

  /** Leaves the row alone if someone has saved another secret since it was read. */
  private int replace(SealedColumn column, Stored stored, String sealed) {
    return jdbc.sql(
            "UPDATE \"%1$s\" SET \"%3$s\" = ? WHERE \"%2$s\" = ? AND \"%3$s\" = ?"
                .formatted(column.table(), column.idColumn(), column.column()))
        .params(sealed, stored.id(), stored.sealed())
        .update();
  }
}
