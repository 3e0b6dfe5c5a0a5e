-- The BigQuery tables that are dropped when a run is closed.
CREATE TABLE temporary_table (
  run_id     bigint NOT NULL REFERENCES run ON DELETE CASCADE,
  project    text NOT NULL,
  dataset    text NOT NULL,
  table_name text NOT NULL,
  PRIMARY KEY (run_id, project, dataset, table_name)
);

INSERT INTO temporary_table
SELECT run.id, s.project, s.dataset, s.table_name
FROM operation_scratch s JOIN operation o ON o.id = s.operation_id JOIN run ON run.id = o.run_id;

DROP TABLE operation_scratch;
