-- A table that takes a deleted one's name goes on from its version, so that no old form or ETag matches it.
CREATE TABLE last_table_version (
    name    text PRIMARY KEY,
    version bigint NOT NULL
);
