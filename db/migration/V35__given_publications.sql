-- The publication that the slot reads, if it is not Lopper's own. A slot cannot decode the time
-- before its publication was made, so it cannot go on with another.
ALTER TABLE postgres_slot ADD publication text, ADD publication_oid bigint;

-- Differs once a table has left such a publication or been filtered, even if only for a moment.
ALTER TABLE postgres_feed ADD membership text;
