-- Why a table is stopped. From retry_at on, a hold lets a flush try whether its cause is gone.
CREATE TABLE table_hold (
  table_id bigint NOT NULL REFERENCES replicated_table ON DELETE CASCADE,
  cause    text NOT NULL,
  message  text NOT NULL,
  since    timestamptz NOT NULL,
  retry_at timestamptz,
  PRIMARY KEY (table_id, cause)
);

-- 0.1.0 kept only a hold's words.
INSERT INTO table_hold (table_id, cause, message, since)
SELECT s.table_id,
  CASE
    WHEN last_error ~ '^The [a-z ]+ has stopped\.' THEN 'OPERATION_FAILED'
    WHEN last_error LIKE 'Its changes cannot be captured.%' THEN 'CANNOT_CAPTURE'
    WHEN last_error LIKE '%Alter the BigQuery table to match if you want to%' THEN 'SCHEMA_CHANGED'
    WHEN last_error LIKE 'The table % no longer exists in BigQuery.%' THEN 'TARGET_MISSING'
    WHEN last_error LIKE '% no longer has a column % that can be a key.%' THEN 'KEY_MISSING'
    WHEN last_error LIKE '%, but the merge predicate is on %' THEN 'PARTITIONING_CHANGED'
    WHEN last_error LIKE 'The source table was truncated.%' THEN 'TRUNCATE'
    WHEN last_error LIKE 'Pending changes have the columns %' THEN 'UNKNOWN_COLUMNS'
    WHEN last_error LIKE 'The quarantine is full%' THEN 'QUARANTINE_FULL'
    WHEN last_error NOT LIKE '%Pending changes are kept.' AND k.has_gap THEN 'TOPIC_GAP'
    ELSE 'JOB_REFUSED'
  END,
  coalesce(last_error, ''), now()
FROM table_state s LEFT JOIN kafka_subscription k USING (table_id)
WHERE held;

-- A save lifted a gap's hold, though the reading stayed stopped.
INSERT INTO table_hold (table_id, cause, message, since)
SELECT table_id, 'TOPIC_GAP',
  'Messages left the topic before they were read. Resume the table to go on without them.', now()
FROM kafka_subscription WHERE has_gap
ON CONFLICT DO NOTHING;

UPDATE table_state SET last_error = NULL WHERE held;
ALTER TABLE table_state DROP COLUMN held;

-- Why merges do not rely on a promise in a table's settings.
CREATE TABLE table_suspension (
  table_id bigint NOT NULL REFERENCES replicated_table ON DELETE CASCADE,
  cause    text NOT NULL,
  message  text NOT NULL,
  since    timestamptz NOT NULL,
  PRIMARY KEY (table_id, cause)
);

INSERT INTO table_suspension
SELECT table_id, kind, message, since FROM table_alert
WHERE kind IN ('INSERTS_NOT_NEW', 'TRUNCATE_IGNORED', 'DELETE_DISCARDED', 'CATCHING_UP',
               'NEEDS_BACKFILL', 'COLUMN_NOT_STABLE');

-- What a user chose for the TRUNCATEs that were pending, in place of the table's onTruncate.
ALTER TABLE segment ADD truncate_answer text;

-- Their places in the source's log, so that reading the topic again passes over them.
ALTER TABLE kafka_subscription ADD ignored_truncates bigint[] NOT NULL DEFAULT '{}';
