-- When the last transaction that the stream has met was committed. A log that was restored and
-- written anew has no such commit at that position.
ALTER TABLE postgres_slot ADD committed_at timestamptz;

-- Everything that the source had committed by this time has reached the inbox.
ALTER TABLE postgres_slot ADD read_through timestamptz;
ALTER TABLE kafka_subscription ADD read_through timestamptz;

-- Until its topic has been read, a table is behind from this moment.
ALTER TABLE kafka_subscription ADD subscribed_at timestamptz NOT NULL DEFAULT now();

-- When the source committed a segment's oldest change. It is NULL for pushed changes, whose time
-- is accepted_at, and -infinity if it is unknown.
ALTER TABLE segment ADD source_time timestamptz;
UPDATE segment SET source_time = '-infinity'
WHERE table_id IN (SELECT id FROM replicated_table WHERE source_name IS NOT NULL);
CREATE INDEX ON segment (table_id, source_time) WHERE source_time IS NOT NULL;

-- The same for the batch that a quarantined change came from.
ALTER TABLE quarantined_change ADD source_time timestamptz NOT NULL DEFAULT '-infinity';
CREATE INDEX ON quarantined_change (table_id, source_time);

-- When the lag and the retained WAL were read.
ALTER TABLE source_state ADD measured_at timestamptz;

-- A source table's columns by number, with the names that each has had, so that an exclusion can
-- follow its column.
CREATE TABLE postgres_columns (
  table_id bigint PRIMARY KEY REFERENCES postgres_feed ON DELETE CASCADE,
  history  text NOT NULL
);

-- The lists of column names that a table's messages have had, for the same purpose.
CREATE TABLE message_columns (
  table_id bigint PRIMARY KEY REFERENCES replicated_table ON DELETE CASCADE,
  lists    text NOT NULL
);
