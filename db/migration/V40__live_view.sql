-- A row lasts from when a table's live view is turned on until its recent changes are merged and dropped.
CREATE TABLE live_view (
  table_id        bigint PRIMARY KEY REFERENCES replicated_table ON DELETE CASCADE,
  -- Null once it is turned off.
  merge_seconds   bigint,
  -- What BigQuery has, as a LiveViewState.Deployed; null before the view is made.
  deployed        text,
  -- The last segment in the table of recent changes; 0 if it has none.
  loaded_through  bigint NOT NULL DEFAULT 0,
  -- The same, unless some change up to there does not fit the target.
  visible_through bigint NOT NULL DEFAULT 0,
  -- Segments up to this one cannot be shown, and must be merged instead.
  refused_through bigint NOT NULL DEFAULT 0,
  -- The recent changes must be loaded again while these two differ.
  revision        bigint NOT NULL DEFAULT 1,
  loaded_revision bigint NOT NULL DEFAULT 0,
  refresh_through bigint NOT NULL DEFAULT 0,
  loaded_at       timestamptz,
  check_at        timestamptz,
  -- Why the view shows the target alone.
  problem         text,
  -- The load under way, as a RecentLoad.
  load            text,
  -- The target's rows that were read for partial changes, as a segment, and the target's time then.
  readings        bytea,
  readings_of     timestamptz
);
