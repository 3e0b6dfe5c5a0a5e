package dev.lopper.merge.live;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A table's live view.
 *
 * @param view its full name, to query
 * @param visibleThrough the source time up to which the view is known to be complete, if any
 * @param changesNotVisible the pending changes that it does not show yet
 * @param nextMergeAt when the oldest pending change is merged at the latest; null if there is none
 * @param problem why it shows the target alone, which is then merged at each flush interval
 */
public record LiveViewStatus(
    String view,
    @Nullable Instant visibleThrough,
    @Nullable Instant lastLoadAt,
    long changesNotVisible,
    @Nullable Instant nextMergeAt,
    @Nullable String problem) {}
