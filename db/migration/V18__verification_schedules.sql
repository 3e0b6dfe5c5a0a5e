ALTER TABLE verification_schedule
  -- What a scheduled repair does with the rows whose keys the source lacks.
  ADD COLUMN target_only_rows text NOT NULL DEFAULT 'KEEP',
  -- Why a run that is due cannot succeed for now.
  ADD COLUMN postponed text;
