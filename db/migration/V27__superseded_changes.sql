-- A change that only waits, and for this key alone. A key can have any number of those, and a flush
-- reads them only once a later change may release them.
ALTER TABLE quarantined_key ADD COLUMN only_waits boolean NOT NULL DEFAULT false;
CREATE INDEX ON quarantined_key (table_id, digest) WHERE NOT only_waits;

-- A rejected row as a segment of one change, so that a later change to its key can supersede it.
ALTER TABLE unfit_row ADD COLUMN body bytea;
