package dev.lopper.bigquery;

import dev.lopper.access.AuditLog;
import dev.lopper.access.Secrets;
import dev.lopper.support.RefusedException;
import java.util.List;
import java.util.Optional;
import org.springframework.dao.DataIntegrityViolationException;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

/** The store of destinations. Saving one does not call BigQuery; {@link ConnectionCheck} does. */
@Service
public class Destinations {
  private static final String SELECT =
      """
      SELECT name, project, location, billing_project, staging_dataset, service_account, pricing,
             price_per_tib, price_per_slot_hour, modelled, version
      FROM destination
      """;

  private final JdbcClient jdbc;
  private final Secrets secrets;
  private final AuditLog audit;

  Destinations(JdbcClient jdbc, Secrets secrets, AuditLog audit) {
    this.jdbc = jdbc;
    this.secrets = secrets;
    this.audit = audit;
  }

  public List<Destination> all() {
    return jdbc.sql(SELECT + "ORDER BY name").query(Destination.class).list();
  }

  public Optional<Destination> find(String name) {
    return jdbc.sql(SELECT + "WHERE name = ?").param(name).query(Destination.class).optional();
  }

  public Destination get(String name) {
    return find(name).orElseThrow(() -> RefusedException.notFound("destination", name));
  }

  /** The destination that a request would give. Saves nothing, and refuses as a save would. */
  public Destination preview(String name, DestinationRequest request) {
    return DestinationRules.read(name, request, find(name));
  }

  /** Whether a save would store, replace or remove the key. */
  public boolean replacesKey(String name, DestinationRequest request) {
    String key = request.keyText();
    try {
      return key != null && !key.equals(key(name).orElse(""));
    } catch (RefusedException unreadable) {
      // Its encryption key is gone, and giving it again fixes that.
      return true;
    }
  }

  /** Creates or replaces a destination, and says whether it is new. */
  @Transactional
  public boolean save(String name, DestinationRequest request) {
    Destination next = preview(name, request);
    Optional<Destination> old = find(name);
    String key = request.keyText();
    if (old.filter(next::equals).isPresent() && !replacesKey(name, request)) {
      return false;
    }
    jdbc.sql(
            """
            INSERT INTO destination AS d (name, project, location, billing_project, staging_dataset,
                service_account, pricing, price_per_tib, price_per_slot_hour)
            VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)
            ON CONFLICT (name) DO UPDATE SET project = excluded.project,
                location = excluded.location, billing_project = excluded.billing_project,
                staging_dataset = excluded.staging_dataset,
                service_account = excluded.service_account, pricing = excluded.pricing,
                price_per_tib = excluded.price_per_tib,
                price_per_slot_hour = excluded.price_per_slot_hour, version = excluded.version
            """)
        .params(name, next.project(), next.location())
        .param(next.billingProject())
        .param(next.stagingDataset())
        .param(next.serviceAccount())
        .param(next.pricing().name())
        .param(next.pricePerTib())
        .param(next.pricePerSlotHour())
        .update();
    if (key != null) {
      jdbc.sql("UPDATE destination SET sealed_key = ? WHERE name = ?")
          .param(key.isEmpty() ? null : secrets.seal(key))
          .param(name)
          .update();
    }
    audit.record(
        old.isEmpty() ? "create" : "update", "destination", name, old.orElse(null), get(name));
    return old.isEmpty();
  }

  @Transactional
  public void delete(String name) {
    Destination old = get(name);
    try {
      jdbc.sql("DELETE FROM destination WHERE name = ?").param(name).update();
    } catch (DataIntegrityViolationException e) {
      throw RefusedException.conflict(
          "Tables still write to '" + name + "'. Delete or move them first.");
    }
    audit.record("delete", "destination", name, old, null);
  }

  void registerSandbox() {
    jdbc.sql(
            """
            INSERT INTO destination (name, project, location, pricing, price_per_tib,
                price_per_slot_hour, modelled)
            VALUES (:name, :name, 'US', 'ON_DEMAND', :perTib, :perSlotHour, true)
            ON CONFLICT DO NOTHING
            """)
        .param("name", Destination.SANDBOX)
        .param("perTib", DestinationRules.DEFAULT_PRICE_PER_TIB)
        .param("perSlotHour", DestinationRules.DEFAULT_PRICE_PER_SLOT_HOUR)
        .update();
  }

  Optional<String> key(String name) {
    return jdbc.sql("SELECT sealed_key FROM destination WHERE name = ? AND sealed_key IS NOT NULL")
        .param(name)
        .query(String.class)
        .optional()
        .map(secrets::open);
  }
}
