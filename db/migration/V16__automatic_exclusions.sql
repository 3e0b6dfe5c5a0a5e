-- The names that Lopper put in excludedColumns itself, after a rename at the source. A script or
-- a file that is older than the rename lacks them, so removing one needs consent.
CREATE TABLE automatic_exclusion (
    table_id    bigint NOT NULL REFERENCES replicated_table ON DELETE CASCADE,
    column_name text   NOT NULL,
    PRIMARY KEY (table_id, column_name)
);
