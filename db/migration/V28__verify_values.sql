-- Whether a schedule compares values, or only counts. Digests read the whole table, so a schedule
-- that was saved at the price of counts goes on counting.
ALTER TABLE verification_schedule ADD COLUMN compare_values boolean NOT NULL DEFAULT false;
