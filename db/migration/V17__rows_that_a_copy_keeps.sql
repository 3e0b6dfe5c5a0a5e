-- A target whose every row came from its table's source. Any other may hold rows of its own, which
-- are kept unless a user chooses otherwise. Nothing says where the rows of existing tables came from.
CREATE TABLE source_only_target (
  table_id   bigint PRIMARY KEY REFERENCES replicated_table ON DELETE CASCADE,
  target     text NOT NULL,
  created_at timestamptz NOT NULL
);

-- The row's key, if the target can store that much of it.
ALTER TABLE unfit_row ADD COLUMN key_row bytea;

-- Until then an operation waits for changes that the source has yet to send, so the inbox takes
-- them even if it is full.
ALTER TABLE inbox ADD COLUMN awaited_until timestamptz;
