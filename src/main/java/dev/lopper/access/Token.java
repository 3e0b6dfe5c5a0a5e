package dev.lopper.access;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An API token, without its secret.
 *
 * @param tables the only tables that it may push to; empty means all
 * @param lastUsedAt accurate to within a minute
 */
public record Token(
    String name,
    Role role,
    List<String> tables,
    String createdBy,
    Instant createdAt,
    @Nullable Instant expiresAt,
    @Nullable Instant lastUsedAt) {

  public boolean hasExpired(Instant now) {
    return expiresAt != null && !expiresAt.isAfter(now);
  }
}
