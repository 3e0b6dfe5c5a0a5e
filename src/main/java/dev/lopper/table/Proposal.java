package dev.lopper.table;

import dev.lopper.schema.LiveTable;
import dev.lopper.schema.TableDefinition;
import org.jspecify.annotations.Nullable;

/**
 * Valid settings that are not saved yet.
 *
 * @param definition the target with every column that the settings or the source name
 * @param live the target as it is, or null if there is none
 * @param secret null without hashing
 */
public record Proposal(
    TableSettings settings,
    TableDefinition definition,
    @Nullable LiveTable live,
    SourceShape source,
    HashingSecrets.@Nullable Sealed secret) {
  Proposal withSecret(HashingSecrets.Sealed sealed) {
    return new Proposal(
        SettingsBuilder.from(settings).with("hashing.version", sealed.version()).toSettings(),
        definition,
        live,
        source,
        sealed);
  }
}
