package dev.lopper.merge;

import dev.lopper.merge.prune.Placement;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.util.StdConverter;

/** A {@link Placement} as the API shows it: partitions by name, where the store has numbers. */
record PlacementSummary(
    int keys,
    int unhinted,
    int parts,
    List<String> guessed,
    int missed,
    List<Placement.Found> found,
    int nowhere,
    int moved,
    int setAside,
    List<String> notes,
    Placement.@Nullable Indexed index) {

  static final class Converter extends StdConverter<Placement, PlacementSummary> {
    @Override
    public PlacementSummary convert(Placement placement) {
      return new PlacementSummary(
          placement.keys(),
          placement.unhinted(),
          placement.parts(),
          placement.guessedLabels(),
          placement.missed(),
          placement.found(),
          placement.nowhere(),
          placement.moved(),
          placement.setAside(),
          placement.notes(),
          placement.index());
    }
  }
}
