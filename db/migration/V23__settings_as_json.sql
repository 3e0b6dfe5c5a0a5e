-- A table keeps as columns the settings that SQL reads. The rest become one JSON value, so that a
-- new setting needs no migration.
ALTER TABLE replicated_table ADD COLUMN other_settings text;

-- declared_columns is an array, bare or in its envelope. Cutting it out as text takes any string
-- in it, where jsonb would refuse an escaped NUL.
UPDATE replicated_table SET other_settings = json_build_object('format', 1, 'value', json_build_object(
  'primaryKey', primary_key,
  'columns', substring(declared_columns FROM '\[.*\]')::json,
  'source', CASE WHEN source_name IS NOT NULL THEN
    json_build_object('table', source_table, 'topic', source_topic, 'backfill', source_backfill) END,
  'mergePredicate', json_build_object(
    'range', CASE WHEN range_start IS NOT NULL THEN
      json_build_object('start', range_start, 'end', range_end, 'interval', range_interval) END,
    'stable', stable),
  'trustInserts', trust_inserts,
  'deletes', deletes,
  'maximumBytesBilled', maximum_bytes_billed,
  'excludedColumns', excluded_columns,
  'newColumns', new_columns,
  'onTruncate', on_truncate,
  'onSchemaChange', on_schema_change,
  'clustering', clustering,
  'partitionExpiry', 'PT' || partition_expiry_seconds || 'S',
  'requirePartitionFilter', require_partition_filter));

ALTER TABLE replicated_table
  ALTER COLUMN other_settings SET NOT NULL,
  DROP COLUMN primary_key,
  DROP COLUMN declared_columns,
  DROP COLUMN source_table,
  DROP COLUMN source_topic,
  DROP COLUMN source_backfill,
  DROP COLUMN range_start,
  DROP COLUMN range_end,
  DROP COLUMN range_interval,
  DROP COLUMN stable,
  DROP COLUMN trust_inserts,
  DROP COLUMN deletes,
  DROP COLUMN maximum_bytes_billed,
  DROP COLUMN excluded_columns,
  DROP COLUMN new_columns,
  DROP COLUMN on_truncate,
  DROP COLUMN on_schema_change,
  DROP COLUMN clustering,
  DROP COLUMN partition_expiry_seconds,
  DROP COLUMN require_partition_filter;
