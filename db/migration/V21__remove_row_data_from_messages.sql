-- Release 0.1.0 copied row data into messages that viewers read. A job keeps its whole error, which
-- only editors are shown.
CREATE FUNCTION pg_temp.without_row_data(message text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
  quoted text;
BEGIN
  FOR quoted IN SELECT error FROM quoting_error WHERE strpos(message, error) > 0 LOOP
    message := replace(message, quoted, 'BigQuery refused a job, whose error an editor can read.');
  END LOOP;
  message := regexp_replace(message, 'the row with key .* changed partition', 'a row changed partition');
  message := regexp_replace(message, '(do not fit the target\.).*', '\1');
  message := regexp_replace(message, '(verify the same partitions again\.).*', '\1');
  RETURN regexp_replace(message, '(A look-up failed, so the batch was merged again without the predicate\.).*', '\1');
END $$;

CREATE TEMPORARY TABLE quoting_error ON COMMIT DROP AS
SELECT DISTINCT btrim(error) AS error FROM job
WHERE failure_kind = 'INVALID' AND btrim(error) <> '';

UPDATE table_state SET last_error = pg_temp.without_row_data(last_error) WHERE last_error IS NOT NULL;
UPDATE table_hold SET message = pg_temp.without_row_data(message);
UPDATE table_alert SET message = pg_temp.without_row_data(message);
UPDATE table_suspension SET message = pg_temp.without_row_data(message);
UPDATE incident SET message = pg_temp.without_row_data(message);
UPDATE run SET error = pg_temp.without_row_data(error) WHERE error IS NOT NULL;
UPDATE flush SET reason = pg_temp.without_row_data(reason) WHERE reason LIKE 'A look-up failed%';
UPDATE flush
SET placement = regexp_replace(placement, 'the row with key .* changed partition', 'a row changed partition')
WHERE placement LIKE '%the row with key %';
UPDATE operation SET error = pg_temp.without_row_data(error), summary = pg_temp.without_row_data(summary)
WHERE error IS NOT NULL OR state <> 'DONE';

DROP FUNCTION pg_temp.without_row_data;
