-- When the last transaction that the stream has met was committed. A log that was restored and
-- written anew has no such commit at that position.
ALTER TABLE postgres_slot ADD committed_at timestamptz;
