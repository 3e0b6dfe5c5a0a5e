ALTER TABLE source
  ADD id bigint GENERATED ALWAYS AS IDENTITY UNIQUE,
  ADD has_rules boolean NOT NULL DEFAULT false,
  -- The hashing secrets of its rules, as a JSON object by pattern.
  ADD sealed_rule_secrets text;

-- When a source's rules were last compared with its tables, and when they will be next.
CREATE TABLE rule_scan (
  source_name    text PRIMARY KEY REFERENCES source ON DELETE CASCADE,
  source_version bigint NOT NULL,
  -- The start of the last scan that left no table untried.
  scanned_at     timestamptz,
  wanted_at      timestamptz,
  due_at         timestamptz NOT NULL,
  error          text
);

-- A table that a rule matches, and has not added.
CREATE TABLE skipped_table (
  source_name text NOT NULL REFERENCES source ON DELETE CASCADE,
  origin      text NOT NULL,
  reason      text NOT NULL,
  -- Of the rule and the table as they were. It is tried again if that changes, or at retry_at.
  fingerprint text NOT NULL,
  retry_at    timestamptz NOT NULL,
  -- The BigQuery table that the rule was about to create, which it may take up after a crash.
  creating    text,
  PRIMARY KEY (source_name, origin)
);

-- What deleted tables used to read, so that no rule adds it again.
CREATE TABLE deleted_table (
  source_name text NOT NULL REFERENCES source ON DELETE CASCADE,
  origin      text NOT NULL,
  origin_id   text,
  PRIMARY KEY (source_name, origin)
);

-- A source's sync first lets the rules add the tables that are new.
ALTER TABLE sync ADD awaits_rules boolean NOT NULL DEFAULT false, ADD rules_error text;
