-- Checks of Lopper's assumptions about BigQuery. A destination keeps its latest.
CREATE TABLE assumption_check (
  id                   bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  destination          text NOT NULL REFERENCES destination ON DELETE CASCADE,
  project              text NOT NULL,
  location             text NOT NULL,
  dataset              text NOT NULL,
  state                text NOT NULL DEFAULT 'QUEUED',
  chosen               text[] NOT NULL,
  maximum_bytes_billed bigint NOT NULL,
  bytes_billed         bigint NOT NULL DEFAULT 0,
  results              text NOT NULL DEFAULT '[]',
  error                text,
  started_at           timestamptz NOT NULL,
  ended_at             timestamptz,
  dataset_left         boolean NOT NULL DEFAULT false,
  -- When it next needs work: running it, or deleting its dataset.
  due_at               timestamptz
);
CREATE UNIQUE INDEX assumption_check_unfinished ON assumption_check (destination)
  WHERE state IN ('QUEUED', 'RUNNING');
