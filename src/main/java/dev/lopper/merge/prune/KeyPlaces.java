package dev.lopper.merge.prune;

import dev.lopper.change.Key;
import dev.lopper.schema.Partition;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/** What a merge asks of a key index that describes its target. */
public interface KeyPlaces {
  /** The index of an empty target. */
  KeyPlaces NONE = keys -> Map.of();

  /**
   * The partition of each entry with a key's hash. A key that is left out has no row. One that is
   * not may still have none, since keys can share a hash.
   */
  Map<Key, List<Partition>> find(Collection<Key> keys);
}
