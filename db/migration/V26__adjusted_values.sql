-- Values that were stored in the nearest form that BigQuery holds are counted for every source.
ALTER TABLE inbox
  ADD COLUMN clamped_values  bigint NOT NULL DEFAULT 0,
  ADD COLUMN truncated_times bigint NOT NULL DEFAULT 0,
  ADD COLUMN replaced_texts  bigint NOT NULL DEFAULT 0;

UPDATE inbox SET clamped_values = feed.clamped_values
FROM postgres_feed feed WHERE feed.table_id = inbox.table_id;

ALTER TABLE postgres_feed DROP COLUMN clamped_values;
