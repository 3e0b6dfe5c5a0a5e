-- Segments now hold each change's commit time, which earlier releases cannot read. This migration
-- makes them refuse to start.
COMMENT ON COLUMN quarantined_change.body IS 'A segment of one change, in format 1 or 2';
