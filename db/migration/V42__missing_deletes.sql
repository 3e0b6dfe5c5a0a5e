-- Whether the target is known or likely to keep rows that the source has deleted, and not merely rows of its own.
ALTER TABLE table_suspension ADD COLUMN deletes_missing boolean NOT NULL DEFAULT false;

UPDATE table_suspension SET deletes_missing = true
WHERE cause = 'DELETE_DISCARDED' AND (message LIKE 'A quarantined delete%' OR message LIKE 'A backfill kept%');

-- Tables that had one name at different times are each remembered.
ALTER TABLE deleted_table DROP CONSTRAINT deleted_table_pkey;
CREATE UNIQUE INDEX deleted_table_origin ON deleted_table (source_name, origin, coalesce(origin_id, ''));
