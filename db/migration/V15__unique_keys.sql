-- A table whose keys are not known to be unique in its target. UniqueKeys names the states.
ALTER TABLE unchecked_adoption RENAME TO key_doubt;
ALTER TABLE key_doubt ADD COLUMN state text NOT NULL DEFAULT 'CHECK_DUE';
ALTER TABLE key_doubt ADD COLUMN since timestamptz NOT NULL DEFAULT now();

-- 0.1.0 kept other doubts only as alerts, which users could dismiss.
INSERT INTO key_doubt (table_id)
SELECT DISTINCT table_id FROM (
  SELECT table_id, kind, since FROM table_alert
  UNION ALL
  SELECT t.id, a.old_value #>> '{}', a.at
  FROM audit_entry a JOIN replicated_table t ON t.name = a.subject_name
  WHERE a.action = 'dismiss' AND a.subject_kind = 'table') raised
WHERE kind IN ('DUPLICATE_KEYS', 'INSERTS_NOT_NEW', 'COLUMN_NOT_STABLE', 'TARGET_RECREATED')
  AND NOT EXISTS (SELECT FROM operation o
    WHERE o.table_id = raised.table_id AND o.state = 'DONE' AND o.started_at > raised.since
      AND (o.kind = 'REPAIR' OR o.kind = 'VERIFICATION' AND o.request LIKE '%"duplicates":true%'))
ON CONFLICT DO NOTHING;

INSERT INTO key_doubt SELECT table_id, 'DUPLICATES' FROM table_alert WHERE kind = 'DUPLICATE_KEYS'
ON CONFLICT (table_id) DO UPDATE SET state = excluded.state;

-- It only reads, and runs beside the table's merges and other operations.
ALTER TABLE operation ADD COLUMN background boolean NOT NULL DEFAULT false;

DROP INDEX one_operation_at_a_time;
CREATE UNIQUE INDEX one_operation_at_a_time ON operation (table_id)
WHERE state IN ('RUNNING', 'HELD') AND NOT background;

CREATE INDEX ON operation (table_id) WHERE background AND ending IS NULL;
