SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public.api_token (
    name text NOT NULL,
    hash text NOT NULL,
    role text NOT NULL,
    table_names text[] NOT NULL,
    created_by text NOT NULL,
    created_at timestamp with time zone NOT NULL,
    expires_at timestamp with time zone,
    last_used_at timestamp with time zone
);
CREATE TABLE public.app_user (
    name text NOT NULL,
    role text NOT NULL,
    password_hash text,
    sso_subject text,
    session_stamp uuid DEFAULT gen_random_uuid() NOT NULL,
    created_at timestamp with time zone NOT NULL,
    last_login_at timestamp with time zone,
    CONSTRAINT app_user_check CHECK (((password_hash IS NULL) <> (sso_subject IS NULL)))
);
CREATE TABLE public.audit_entry (
    id bigint NOT NULL,
    at timestamp with time zone NOT NULL,
    actor text NOT NULL,
    action text NOT NULL,
    subject_kind text NOT NULL,
    subject_name text NOT NULL,
    old_value json,
    new_value json
);
ALTER TABLE public.audit_entry ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.audit_entry_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.demo_example (
    name text NOT NULL,
    began_at timestamp with time zone NOT NULL,
    table_id bigint,
    ready boolean DEFAULT false NOT NULL
);
CREATE SEQUENCE public.destination_version
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
CREATE TABLE public.destination (
    name text NOT NULL,
    project text NOT NULL,
    location text NOT NULL,
    billing_project text,
    staging_dataset text,
    service_account text,
    sealed_key text,
    pricing text NOT NULL,
    price_per_tib numeric NOT NULL,
    price_per_slot_hour numeric NOT NULL,
    modelled boolean DEFAULT false NOT NULL,
    version bigint DEFAULT nextval('public.destination_version'::regclass) NOT NULL
);
CREATE TABLE public.flush (
    run_id bigint NOT NULL,
    last_segment bigint NOT NULL,
    changes bigint NOT NULL,
    oldest_change_at timestamp with time zone,
    repeats boolean NOT NULL,
    first_started_at timestamp with time zone,
    settings_version bigint NOT NULL,
    plan text,
    former_rows bytea,
    table_rows bigint DEFAULT 0 NOT NULL,
    table_bytes bigint DEFAULT 0 NOT NULL,
    pruned boolean NOT NULL,
    reason text,
    partitions integer DEFAULT 0 NOT NULL,
    placement text,
    habit text
);
CREATE TABLE public.flyway_schema_history (
    installed_rank integer NOT NULL,
    version character varying(50),
    description character varying(200) NOT NULL,
    type character varying(20) NOT NULL,
    script character varying(1000) NOT NULL,
    checksum integer,
    installed_by character varying(100) NOT NULL,
    installed_on timestamp without time zone DEFAULT now() NOT NULL,
    execution_time integer NOT NULL,
    success boolean NOT NULL
);
CREATE TABLE public.idempotency_key (
    table_id bigint NOT NULL,
    key text NOT NULL,
    body_sha256 text NOT NULL,
    accepted bigint NOT NULL,
    accepted_at timestamp with time zone NOT NULL
);
CREATE TABLE public.inbox (
    table_id bigint NOT NULL,
    last_number bigint DEFAULT 0 NOT NULL,
    pending_changes bigint DEFAULT 0 NOT NULL,
    pending_bytes bigint DEFAULT 0 NOT NULL,
    hurry_through bigint DEFAULT 0 NOT NULL,
    last_change_at timestamp with time zone
);
CREATE TABLE public.incident (
    id uuid NOT NULL,
    scope text NOT NULL,
    name text NOT NULL,
    kind text NOT NULL,
    message text NOT NULL,
    since timestamp with time zone NOT NULL
);
CREATE TABLE public.job (
    id bigint NOT NULL,
    run_id bigint NOT NULL,
    step text NOT NULL,
    attempt integer NOT NULL,
    job_id text NOT NULL,
    kind text NOT NULL,
    sql text NOT NULL,
    writes boolean NOT NULL,
    maximum_bytes_billed bigint,
    partitions text,
    staging_table text,
    created_at timestamp with time zone NOT NULL,
    state text DEFAULT 'RUNNING'::text NOT NULL,
    failure_kind text,
    error text,
    bytes_processed bigint DEFAULT 0 NOT NULL,
    bytes_billed bigint DEFAULT 0 NOT NULL,
    slot_millis bigint DEFAULT 0 NOT NULL,
    duration_millis bigint DEFAULT 0 NOT NULL,
    partitions_processed bigint DEFAULT 0 NOT NULL,
    rows bigint DEFAULT 0 NOT NULL,
    inserted bigint DEFAULT 0 NOT NULL,
    updated bigint DEFAULT 0 NOT NULL,
    deleted bigint DEFAULT 0 NOT NULL,
    result bytea
);
ALTER TABLE public.job ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.job_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.kafka_subscription (
    table_id bigint NOT NULL,
    generation uuid NOT NULL,
    adopted boolean NOT NULL,
    has_gap boolean DEFAULT false NOT NULL
);
CREATE TABLE public.ledger (
    table_id bigint NOT NULL,
    started_at timestamp with time zone NOT NULL,
    kind text NOT NULL,
    destination text NOT NULL,
    modelled boolean NOT NULL,
    settings_version bigint NOT NULL,
    merges bigint NOT NULL,
    bytes_processed bigint NOT NULL,
    bytes_billed bigint NOT NULL,
    slot_millis bigint NOT NULL,
    lookup_bytes bigint NOT NULL,
    unpruned_bytes bigint NOT NULL,
    changes bigint NOT NULL,
    partitions bigint NOT NULL,
    duration_millis bigint NOT NULL,
    delay_millis bigint NOT NULL
);
CREATE TABLE public.login_attempt (
    counter text NOT NULL,
    attempts integer NOT NULL,
    expires_at timestamp with time zone NOT NULL
);
CREATE TABLE public.operation (
    id bigint NOT NULL,
    table_id bigint NOT NULL,
    kind text NOT NULL,
    request text NOT NULL,
    reason text NOT NULL,
    requested_by text NOT NULL,
    requested_at timestamp with time zone NOT NULL,
    state text DEFAULT 'QUEUED'::text NOT NULL,
    run_id bigint,
    holder bigint DEFAULT 0 NOT NULL,
    stopping text DEFAULT 'ANY_TIME'::text NOT NULL,
    ending text,
    doing text,
    fraction double precision DEFAULT 0 NOT NULL,
    reported_at timestamp with time zone,
    paced_from timestamp with time zone,
    paced_fraction double precision DEFAULT 0 NOT NULL,
    error text,
    failures integer DEFAULT 0 NOT NULL,
    due_at timestamp with time zone NOT NULL,
    started_at timestamp with time zone,
    ended_at timestamp with time zone,
    summary text,
    result text,
    spent text
);
ALTER TABLE public.operation ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.operation_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.operation_scratch (
    operation_id bigint NOT NULL,
    project text NOT NULL,
    dataset text NOT NULL,
    table_name text NOT NULL
);
CREATE TABLE public.operation_step (
    operation_id bigint NOT NULL,
    name text NOT NULL,
    outcome text NOT NULL
);
CREATE TABLE public.partition_sizes (
    table_id bigint NOT NULL,
    content text NOT NULL
);
CREATE TABLE public.pending_column (
    table_id bigint NOT NULL,
    folded_name text NOT NULL,
    definition text NOT NULL
);
CREATE TABLE public.postgres_feed (
    table_id bigint NOT NULL,
    source_name text NOT NULL,
    relation_oid bigint,
    schema_name text,
    relation_name text,
    known_columns text DEFAULT '[]'::text NOT NULL,
    published boolean DEFAULT false NOT NULL,
    published_from bigint DEFAULT 0 NOT NULL,
    fault text,
    overflowed boolean DEFAULT false NOT NULL,
    upserts_until bigint NOT NULL,
    copy_id text,
    copy_horizon bigint,
    clamped_values bigint DEFAULT 0 NOT NULL
);
CREATE TABLE public.postgres_slot (
    source_name text NOT NULL,
    commit_lsn bigint,
    events bigint DEFAULT 0 NOT NULL,
    loss text,
    resync_asked boolean DEFAULT false NOT NULL
);
CREATE TABLE public.quarantined_change (
    id bigint NOT NULL,
    table_id bigint NOT NULL,
    body bytea,
    message bytea,
    origin text,
    key_text text,
    reason text NOT NULL,
    waiting boolean DEFAULT false NOT NULL,
    quarantined_at timestamp with time zone NOT NULL,
    asked text,
    claimed text,
    CONSTRAINT quarantined_change_check CHECK (((body IS NULL) <> (message IS NULL)))
);
ALTER TABLE public.quarantined_change ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.quarantined_change_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.replicated_table (
    id bigint NOT NULL,
    version bigint NOT NULL,
    name text NOT NULL,
    destination text NOT NULL,
    dataset text NOT NULL,
    table_name text NOT NULL,
    primary_key character varying[] NOT NULL,
    declared_columns text NOT NULL,
    source_name text,
    source_table text,
    source_topic text,
    source_backfill boolean,
    use_merge_predicate boolean NOT NULL,
    partition_column text,
    granularity text,
    range_start bigint,
    range_end bigint,
    range_interval bigint,
    stable boolean NOT NULL,
    trust_inserts boolean NOT NULL,
    deletes text NOT NULL,
    flush_seconds bigint NOT NULL,
    maximum_bytes_billed bigint,
    excluded_columns character varying[] NOT NULL,
    new_columns text NOT NULL,
    on_truncate text NOT NULL,
    on_schema_change text NOT NULL,
    clustering character varying[] NOT NULL,
    partition_expiry_seconds bigint,
    require_partition_filter boolean NOT NULL
);
ALTER TABLE public.replicated_table ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.replicated_table_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.run (
    id bigint NOT NULL,
    uuid uuid NOT NULL,
    table_id bigint NOT NULL,
    kind text NOT NULL,
    destination text NOT NULL,
    job_project text NOT NULL,
    modelled boolean NOT NULL,
    state text DEFAULT 'RUNNING'::text NOT NULL,
    error text,
    started_at timestamp with time zone NOT NULL,
    ended_at timestamp with time zone,
    closed boolean DEFAULT false NOT NULL,
    bytes_processed bigint DEFAULT 0 NOT NULL,
    bytes_billed bigint DEFAULT 0 NOT NULL,
    slot_millis bigint DEFAULT 0 NOT NULL,
    inserted bigint DEFAULT 0 NOT NULL,
    updated bigint DEFAULT 0 NOT NULL,
    deleted bigint DEFAULT 0 NOT NULL,
    booked_unpruned_bytes bigint
);
CREATE TABLE public.scan_share (
    table_id bigint NOT NULL,
    share double precision NOT NULL,
    table_bytes bigint NOT NULL,
    measured_at timestamp with time zone NOT NULL
);
CREATE VIEW public.run_cost AS
 SELECT r.id AS run_id,
    r.table_id,
    r.started_at,
    r.kind,
    r.destination,
    r.modelled,
    r.state,
    COALESCE(f.settings_version, (0)::bigint) AS settings_version,
    (((r.kind = 'FLUSH'::text) AND (r.state = 'DONE'::text)))::integer AS merges,
    r.bytes_processed,
    r.bytes_billed,
    r.slot_millis,
    j.lookup_bytes,
    COALESCE(r.booked_unpruned_bytes,
        CASE
            WHEN ((f.run_id IS NULL) OR (r.state = 'RUNNING'::text)) THEN r.bytes_billed
            WHEN ((r.state = 'FAILED'::text) OR (NOT f.pruned)) THEN j.unfiltered_bytes
            WHEN ((j.largest_write IS NULL) OR (s.share IS NULL)) THEN r.bytes_billed
            ELSE GREATEST(j.largest_write, ((20 << 20))::bigint, ((ceil((((s.share * (f.table_bytes)::double precision) + (((1)::double precision - s.share) * (LEAST(j.merge_bytes, f.table_bytes))::double precision)) / ((1 << 20))::double precision)))::bigint << 20))
        END) AS unpruned_bytes,
    COALESCE(done.changes, (0)::bigint) AS changes,
    COALESCE(done.partitions, 0) AS partitions,
    COALESCE(done.duration_millis, (0)::bigint) AS duration_millis,
    COALESCE(done.delay_millis, (0)::bigint) AS delay_millis,
    (r.booked_unpruned_bytes IS NOT NULL) AS booked
   FROM ((((public.run r
     LEFT JOIN public.flush f ON ((f.run_id = r.id)))
     LEFT JOIN public.scan_share s ON ((s.table_id = r.table_id)))
     LEFT JOIN LATERAL ( SELECT f.changes,
            f.partitions,
            (((1000)::numeric * EXTRACT(epoch FROM (r.ended_at - r.started_at))))::bigint AS duration_millis,
            (((1000)::numeric * EXTRACT(epoch FROM (r.ended_at - COALESCE(f.oldest_change_at, r.started_at)))))::bigint AS delay_millis
          WHERE ((r.kind = 'FLUSH'::text) AND (r.state = 'DONE'::text))) done ON (true))
     CROSS JOIN LATERAL ( SELECT (COALESCE(sum(job.bytes_billed) FILTER (WHERE (job.kind = 'LOOKUP'::text)), (0)::numeric))::bigint AS lookup_bytes,
            (COALESCE(sum(job.bytes_billed) FILTER (WHERE (job.partitions IS NULL)), (0)::numeric))::bigint AS unfiltered_bytes,
            (COALESCE(sum(job.bytes_processed) FILTER (WHERE (job.kind = 'MERGE'::text)), (0)::numeric))::bigint AS merge_bytes,
            max(job.bytes_billed) FILTER (WHERE (job.kind = ANY (ARRAY['MERGE'::text, 'INSERT'::text]))) AS largest_write
           FROM public.job
          WHERE (job.run_id = r.id)) j);
ALTER TABLE public.run ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.run_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.scheduled_tasks (
    task_name text NOT NULL,
    task_instance text NOT NULL,
    task_data bytea,
    execution_time timestamp with time zone NOT NULL,
    picked boolean NOT NULL,
    picked_by text,
    last_success timestamp with time zone,
    last_failure timestamp with time zone,
    consecutive_failures integer,
    last_heartbeat timestamp with time zone,
    version bigint NOT NULL,
    priority smallint
);
CREATE TABLE public.segment (
    table_id bigint NOT NULL,
    number bigint NOT NULL,
    changes integer NOT NULL,
    raw_bytes integer NOT NULL,
    heap_bytes bigint NOT NULL,
    accepted_at timestamp with time zone NOT NULL,
    body bytea NOT NULL
);
ALTER TABLE ONLY public.segment ALTER COLUMN body SET STORAGE EXTERNAL;
CREATE TABLE public.snapshot_segment (
    id bigint NOT NULL,
    table_id bigint NOT NULL,
    changes integer NOT NULL,
    raw_bytes integer NOT NULL,
    accepted_at timestamp with time zone NOT NULL,
    sent_columns text NOT NULL,
    last boolean DEFAULT false NOT NULL,
    body bytea NOT NULL
);
ALTER TABLE ONLY public.snapshot_segment ALTER COLUMN body SET STORAGE EXTERNAL;
ALTER TABLE public.snapshot_segment ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.snapshot_segment_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.source (
    name text NOT NULL,
    token text NOT NULL,
    version bigint NOT NULL,
    settings text NOT NULL,
    sealed_password text,
    sealed_client_key text
);
CREATE TABLE public.source_position (
    table_id bigint NOT NULL,
    part integer NOT NULL,
    "position" text NOT NULL
);
CREATE TABLE public.source_state (
    source_name text NOT NULL,
    holder uuid,
    held_until timestamp with time zone DEFAULT '-infinity'::timestamp with time zone NOT NULL,
    state text DEFAULT 'STARTING'::text NOT NULL,
    error text,
    lag_bytes bigint,
    retained_wal_bytes bigint,
    lag_messages bigint,
    repeats_dropped bigint DEFAULT 0 NOT NULL
);
CREATE VIEW public.spending AS
 SELECT ledger.table_id,
    ledger.started_at,
    ledger.kind,
    ledger.destination,
    ledger.modelled,
    ledger.settings_version,
    ledger.merges,
    ledger.bytes_processed,
    ledger.bytes_billed,
    ledger.slot_millis,
    ledger.lookup_bytes,
    ledger.unpruned_bytes,
    ledger.changes,
    ledger.partitions,
    ledger.duration_millis,
    ledger.delay_millis
   FROM public.ledger
UNION ALL
 SELECT run_cost.table_id,
    date_trunc('hour'::text, run_cost.started_at, 'UTC'::text) AS started_at,
    run_cost.kind,
    run_cost.destination,
    run_cost.modelled,
    run_cost.settings_version,
    run_cost.merges,
    run_cost.bytes_processed,
    run_cost.bytes_billed,
    run_cost.slot_millis,
    run_cost.lookup_bytes,
    run_cost.unpruned_bytes,
    run_cost.changes,
    run_cost.partitions,
    run_cost.duration_millis,
    run_cost.delay_millis
   FROM public.run_cost
  WHERE (run_cost.run_id IN ( SELECT run.id
           FROM public.run
          WHERE (run.booked_unpruned_bytes IS NULL)));
CREATE TABLE public.spring_session (
    primary_id character(36) NOT NULL,
    session_id character(36) NOT NULL,
    creation_time bigint NOT NULL,
    last_access_time bigint NOT NULL,
    max_inactive_interval integer NOT NULL,
    expiry_time bigint NOT NULL,
    principal_name text
);
CREATE TABLE public.spring_session_attributes (
    session_primary_id character(36) NOT NULL,
    attribute_name character varying(200) NOT NULL,
    attribute_bytes bytea NOT NULL
);
CREATE TABLE public.table_alert (
    table_id bigint NOT NULL,
    kind text NOT NULL,
    message text NOT NULL,
    since timestamp with time zone NOT NULL
);
CREATE TABLE public.table_revision (
    table_id bigint NOT NULL,
    version bigint NOT NULL,
    saved_at timestamp with time zone NOT NULL,
    saved_by text NOT NULL,
    settings text NOT NULL
);
CREATE TABLE public.table_state (
    table_id bigint NOT NULL,
    paused boolean DEFAULT false NOT NULL,
    held boolean DEFAULT false NOT NULL,
    last_error text,
    operation text,
    failures integer DEFAULT 0 NOT NULL,
    retry_at timestamp with time zone,
    last_seen text NOT NULL
);
CREATE TABLE public.unchecked_adoption (
    table_id bigint NOT NULL
);
CREATE TABLE public.unfit_row (
    operation_id bigint NOT NULL,
    digest bytea NOT NULL,
    origin text NOT NULL,
    message bytea NOT NULL,
    reason text NOT NULL
);
CREATE TABLE public.verification_schedule (
    table_id bigint NOT NULL,
    every_seconds bigint NOT NULL,
    duplicates boolean NOT NULL,
    compare boolean NOT NULL,
    repair boolean NOT NULL,
    next_at timestamp with time zone NOT NULL
);
CREATE TABLE public.waste_survey (
    destination text NOT NULL,
    content text NOT NULL
);
CREATE TABLE public.webhook_message (
    number bigint NOT NULL,
    body text NOT NULL,
    created_at timestamp with time zone NOT NULL
);
ALTER TABLE public.webhook_message ALTER COLUMN number ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.webhook_message_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
INSERT INTO public.api_token VALUES ('pusher', '6eddb80a1060922b5b94fcf51b4e62ad6d85204338891db6bd0c70b7d063cc8e', 'INGEST', '{customers}', 'token:from-environment', '2026-12-30 05:32:57.228199+00', NULL, '2026-12-30 05:32:59.531877+00');
INSERT INTO public.app_user VALUES ('admin', 'ADMIN', '$2a$10$slG2VCNzNVO70noE2n94L.5JDVQ0svtuqnvYVqBzi9DeNQApm.Zhq', NULL, '70566328-3d91-4979-b28c-771a680e3af8', '2026-12-30 05:32:54.236589+00', NULL);
INSERT INTO public.app_user VALUES ('ann', 'EDITOR', '$2a$10$5SOfL84.n7bh2/gsTzZmqe4cZBJTAhr3tFeGeE//znPNFA89D8KqS', NULL, '5df421ee-fa4b-4e79-925a-6fc49412260b', '2026-12-30 05:32:57.109948+00', NULL);
INSERT INTO public.audit_entry OVERRIDING SYSTEM VALUE VALUES (1, '2026-12-30 05:32:54.239786+00', 'system', 'create', 'user', 'admin', NULL, '{"name":"admin","role":"ADMIN","origin":"ENVIRONMENT","createdAt":"2026-12-30T05:32:54.236589Z","lastLoginAt":null}');
INSERT INTO public.audit_entry OVERRIDING SYSTEM VALUE VALUES (2, '2026-12-30 05:32:57.110746+00', 'token:from-environment', 'create', 'user', 'ann', NULL, '{"name":"ann","role":"EDITOR","origin":"LOCAL","createdAt":"2026-12-30T05:32:57.109948Z","lastLoginAt":null}');
INSERT INTO public.audit_entry OVERRIDING SYSTEM VALUE VALUES (3, '2026-12-30 05:32:57.190365+00', 'token:from-environment', 'create', 'source', 'shop', NULL, '{"name":"shop","version":1,"type":"POSTGRES","host":"127.0.0.1","port":SOURCE_PORT,"database":"shop","user":"shop","tls":"PREFER","hasPassword":true,"hasClientKey":false}');
INSERT INTO public.audit_entry OVERRIDING SYSTEM VALUE VALUES (4, '2026-12-30 05:32:57.241408+00', 'token:from-environment', 'create', 'token', 'pusher', NULL, '{"name":"pusher","role":"INGEST","tables":["customers"],"createdBy":"token:from-environment","createdAt":"2026-12-30T05:32:57.228199Z","expiresAt":null,"lastUsedAt":null}');
INSERT INTO public.audit_entry OVERRIDING SYSTEM VALUE VALUES (5, '2026-12-30 05:32:58.003726+00', 'token:from-environment', 'create', 'table', 'customers', NULL, '{"destination":"sandbox","dataset":"shop","table":"customers","primaryKey":["id"],"columns":[{"name":"id","type":"INT64"},{"name":"at","type":"TIMESTAMP"},{"name":"score","type":"STRING"}],"mergePredicate":{"enabled":true,"column":"at","granularity":"DAILY","stable":false},"trustInserts":true,"deletes":"HARD","flushInterval":"PT2H","excludedColumns":[],"newColumns":"REFUSE","onTruncate":"HOLD","onSchemaChange":"HOLD","clustering":[],"requirePartitionFilter":false}');
INSERT INTO public.audit_entry OVERRIDING SYSTEM VALUE VALUES (6, '2026-12-30 05:32:58.139667+00', 'token:from-environment', 'update', 'table', 'customers', '{"destination":"sandbox","dataset":"shop","table":"customers","primaryKey":["id"],"columns":[{"name":"id","type":"INT64"},{"name":"at","type":"TIMESTAMP"},{"name":"score","type":"STRING"}],"mergePredicate":{"enabled":true,"column":"at","granularity":"DAILY","stable":false},"trustInserts":true,"deletes":"HARD","flushInterval":"PT2H","excludedColumns":[],"newColumns":"REFUSE","onTruncate":"HOLD","onSchemaChange":"HOLD","clustering":[],"requirePartitionFilter":false}', '{"destination":"sandbox","dataset":"shop","table":"customers","primaryKey":["id"],"columns":[{"name":"id","type":"INT64"},{"name":"at","type":"TIMESTAMP"},{"name":"score","type":"STRING"}],"mergePredicate":{"enabled":true,"column":"at","granularity":"DAILY","stable":false},"trustInserts":true,"deletes":"HARD","flushInterval":"PT1H","excludedColumns":[],"newColumns":"REFUSE","onTruncate":"HOLD","onSchemaChange":"HOLD","clustering":[],"requirePartitionFilter":false}');
INSERT INTO public.audit_entry OVERRIDING SYSTEM VALUE VALUES (7, '2026-12-30 05:32:59.04041+00', 'token:from-environment', 'start verification', 'table', 'customers', NULL, '{"id":1,"reason":"Asked for by a user."}');
INSERT INTO public.audit_entry OVERRIDING SYSTEM VALUE VALUES (8, '2026-12-30 05:32:59.33326+00', 'token:from-environment', 'schedule verification', 'table', 'customers', NULL, '{"every":"PT168H","duplicates":true,"compare":false,"repair":false,"nextAt":"2027-01-06T05:32:59.331908Z"}');
INSERT INTO public.audit_entry OVERRIDING SYSTEM VALUE VALUES (9, '2026-12-30 05:32:59.49973+00', 'token:from-environment', 'pause', 'table', 'customers', NULL, NULL);
INSERT INTO public.audit_entry OVERRIDING SYSTEM VALUE VALUES (10, '2026-12-30 05:32:59.605197+00', 'token:from-environment', 'create', 'table', 'orders', NULL, '{"destination":"sandbox","dataset":"shop","table":"orders","primaryKey":["id"],"columns":[{"name":"id","type":"INT64"},{"name":"at","type":"TIMESTAMP"},{"name":"total","type":"NUMERIC"},{"name":"note","type":"STRING"},{"name":"tags","type":"STRING","mode":"REPEATED"},{"name":"buyer","type":"STRUCT","fields":[{"name":"city","type":"STRING"}]}],"mergePredicate":{"enabled":true,"column":"at","granularity":"DAILY","stable":false},"trustInserts":true,"deletes":"HARD","flushInterval":"PT1H","excludedColumns":[],"newColumns":"REFUSE","onTruncate":"HOLD","onSchemaChange":"HOLD","clustering":[],"requirePartitionFilter":false}');
INSERT INTO public.audit_entry OVERRIDING SYSTEM VALUE VALUES (11, '2026-12-30 05:33:00.174827+00', 'token:from-environment', 'create', 'table', 'events', NULL, '{"destination":"sandbox","dataset":"shop","table":"events","primaryKey":["id"],"columns":[{"name":"id","type":"INT64"},{"name":"at","type":"TIMESTAMP"},{"name":"kind","type":"STRING"}],"mergePredicate":{"enabled":true,"column":"at","granularity":"DAILY","stable":false},"trustInserts":true,"deletes":"HARD","flushInterval":"PT1H","excludedColumns":[],"newColumns":"REFUSE","onTruncate":"HOLD","onSchemaChange":"HOLD","clustering":[],"requirePartitionFilter":false}');
INSERT INTO public.audit_entry OVERRIDING SYSTEM VALUE VALUES (12, '2026-12-30 05:33:00.483918+00', 'token:from-environment', 'start repartition', 'table', 'events', NULL, '{"id":2,"reason":"From DAILY on at to MONTHLY on at."}');
INSERT INTO public.destination VALUES ('sandbox', 'sandbox', 'US', NULL, NULL, NULL, NULL, 'ON_DEMAND', 6.25, 0.06, true, 1);
INSERT INTO public.flush VALUES (1, 1, 4, '2026-12-30 05:32:58.24111+00', false, NULL, 1, NULL, NULL, 0, 0, true, NULL, 2, '{"format":1,"value":{"keys":2,"unhinted":0,"uncertainUpserts":0,"parts":1,"partitioning":{"column":"at","type":"TIMESTAMP","granularity":"DAILY","range":null},"guessed":{"runs":[{"from":23746,"to":23748}],"withNull":false,"withUnpartitioned":false},"missed":0,"found":[],"nowhere":0,"moved":0,"touched":{"runs":[{"from":23746,"to":23748}],"withNull":false,"withUnpartitioned":false},"setAside":2,"notes":[]}}', NULL);
INSERT INTO public.flush VALUES (4, 1, 3, '2026-12-30 05:32:59.624661+00', false, NULL, 0, NULL, NULL, 0, 0, true, NULL, 2, '{"format":1,"value":{"keys":3,"unhinted":0,"uncertainUpserts":0,"parts":1,"partitioning":{"column":"at","type":"TIMESTAMP","granularity":"DAILY","range":null},"guessed":{"runs":[{"from":23746,"to":23747},{"from":23777,"to":23778}],"withNull":false,"withUnpartitioned":false},"missed":0,"found":[],"nowhere":0,"moved":0,"touched":{"runs":[{"from":23746,"to":23747},{"from":23777,"to":23778}],"withNull":false,"withUnpartitioned":false},"setAside":0,"notes":[]}}', NULL);
INSERT INTO public.flush VALUES (5, 2, 3, '2026-12-30 05:32:59.886256+00', false, NULL, 0, '{"format":1,"value":{"settings":{"destination":"sandbox","dataset":"shop","table":"orders","primaryKey":["id"],"columns":[{"name":"id","type":"INT64"},{"name":"at","type":"TIMESTAMP"},{"name":"total","type":"NUMERIC"},{"name":"note","type":"STRING"},{"name":"tags","type":"STRING","mode":"REPEATED"},{"name":"buyer","type":"STRUCT","fields":[{"name":"city","type":"STRING"}]}],"mergePredicate":{"enabled":true,"column":"at","granularity":"DAILY","stable":false},"trustInserts":true,"deletes":"HARD","flushInterval":"PT1H","excludedColumns":[],"newColumns":"REFUSE","onTruncate":"HOLD","onSchemaChange":"HOLD","clustering":[],"requirePartitionFilter":false},"settingsVersion":0,"live":{"definition":{"name":{"project":"sandbox","dataset":"shop","table":"orders"},"columns":[{"name":"id","type":"INT64","mode":"NULLABLE","fields":[],"traits":{"maxLength":null,"precision":null,"scale":null,"rangeOf":null,"hasDefault":false,"ignoresCase":false}},{"name":"at","type":"TIMESTAMP","mode":"NULLABLE","fields":[],"traits":{"maxLength":null,"precision":null,"scale":null,"rangeOf":null,"hasDefault":false,"ignoresCase":false}},{"name":"total","type":"NUMERIC","mode":"NULLABLE","fields":[],"traits":{"maxLength":null,"precision":null,"scale":null,"rangeOf":null,"hasDefault":false,"ignoresCase":false}},{"name":"note","type":"STRING","mode":"NULLABLE","fields":[],"traits":{"maxLength":null,"precision":null,"scale":null,"rangeOf":null,"hasDefault":false,"ignoresCase":false}},{"name":"tags","type":"STRING","mode":"REPEATED","fields":[],"traits":{"maxLength":null,"precision":null,"scale":null,"rangeOf":null,"hasDefault":false,"ignoresCase":false}},{"name":"buyer","type":"STRUCT","mode":"NULLABLE","fields":[{"name":"city","type":"STRING","mode":"NULLABLE","fields":[],"traits":{"maxLength":null,"precision":null,"scale":null,"rangeOf":null,"hasDefault":false,"ignoresCase":false}}],"traits":{"maxLength":null,"precision":null,"scale":null,"rangeOf":null,"hasDefault":false,"ignoresCase":false}}],"partitioning":{"column":"at","type":"TIMESTAMP","granularity":"DAILY","range":null},"clustering":[],"partitionExpiry":null,"requirePartitionFilter":false},"createdAt":"2026-12-30T05:32:59.583Z","rows":3,"bytes":107,"partitions":2},"trustInserts":true,"stable":false,"formerRowsKnown":false,"habit":null,"madeAt":"2026-12-30T05:32:59.946249Z","batchTime":"2026-12-30T05:32:59.927180Z"}}', NULL, 3, 107, true, NULL, 0, NULL, NULL);
INSERT INTO public.flush VALUES (6, 1, 2, '2026-12-30 05:33:00.19692+00', false, NULL, 0, NULL, NULL, 0, 0, true, NULL, 2, '{"format":1,"value":{"keys":2,"unhinted":0,"uncertainUpserts":0,"parts":1,"partitioning":{"column":"at","type":"TIMESTAMP","granularity":"DAILY","range":null},"guessed":{"runs":[{"from":23746,"to":23747},{"from":23805,"to":23806}],"withNull":false,"withUnpartitioned":false},"missed":0,"found":[],"nowhere":0,"moved":0,"touched":{"runs":[{"from":23746,"to":23747},{"from":23805,"to":23806}],"withNull":false,"withUnpartitioned":false},"setAside":0,"notes":[]}}', NULL);
INSERT INTO public.flyway_schema_history VALUES (1, '1', 'access', 'SQL', 'V1__access.sql', 46096580, 'lopper', '2026-12-30 05:32:49.817153', 29, true);
INSERT INTO public.flyway_schema_history VALUES (2, '2', 'destinations', 'SQL', 'V2__destinations.sql', 1970423977, 'lopper', '2026-12-30 05:32:49.863079', 5, true);
INSERT INTO public.flyway_schema_history VALUES (3, '3', 'tables', 'SQL', 'V3__tables.sql', -611551433, 'lopper', '2026-12-30 05:32:49.878619', 20, true);
INSERT INTO public.flyway_schema_history VALUES (4, '4', 'inbox', 'SQL', 'V4__inbox.sql', -2081925343, 'lopper', '2026-12-30 05:32:49.908044', 12, true);
INSERT INTO public.flyway_schema_history VALUES (5, '5', 'merges', 'SQL', 'V5__merges.sql', -4755484, 'lopper', '2026-12-30 05:32:49.93277', 23, true);
INSERT INTO public.flyway_schema_history VALUES (6, '6', 'sources', 'SQL', 'V6__sources.sql', 426349230, 'lopper', '2026-12-30 05:32:49.965559', 11, true);
INSERT INTO public.flyway_schema_history VALUES (7, '7', 'postgres', 'SQL', 'V7__postgres.sql', 1909165054, 'lopper', '2026-12-30 05:32:49.985133', 10, true);
INSERT INTO public.flyway_schema_history VALUES (8, '8', 'kafka', 'SQL', 'V8__kafka.sql', 1940532869, 'lopper', '2026-12-30 05:32:50.002089', 3, true);
INSERT INTO public.flyway_schema_history VALUES (9, '9', 'operations', 'SQL', 'V9__operations.sql', 2122909749, 'lopper', '2026-12-30 05:32:50.016254', 27, true);
INSERT INTO public.flyway_schema_history VALUES (10, '10', 'push', 'SQL', 'V10__push.sql', -1366508177, 'lopper', '2026-12-30 05:32:50.0519', 12, true);
INSERT INTO public.flyway_schema_history VALUES (11, '11', 'insight', 'SQL', 'V11__insight.sql', 23903309, 'lopper', '2026-12-30 05:32:50.076271', 19, true);
INSERT INTO public.flyway_schema_history VALUES (12, '12', 'demo', 'SQL', 'V12__demo.sql', -2141907762, 'lopper', '2026-12-30 05:32:50.102502', 4, true);
INSERT INTO public.flyway_schema_history VALUES (13, '13', 'incidents', 'SQL', 'V13__incidents.sql', -2041801004, 'lopper', '2026-12-30 05:32:50.112991', 6, true);
INSERT INTO public.idempotency_key VALUES (1, 'once', 'd359d8c49eb4164ae6a8c4b31c592e7051451502c2151d89b20df8d7dd0dd7fc', 2, '2026-12-30 05:32:59.546539+00');
INSERT INTO public.inbox VALUES (1, 2, 2, 40, 1, '2026-12-30 05:32:59.548584+00');
INSERT INTO public.inbox VALUES (2, 3, 6, 172, 2, '2026-12-30 05:33:00.128509+00');
INSERT INTO public.inbox VALUES (3, 1, 0, 0, 1, '2026-12-30 05:33:00.19692+00');
INSERT INTO public.job OVERRIDING SYSTEM VALUE VALUES (1, 1, '1', 1, 'lopper_b7ed64e3e0d7475683dc8bd6e8abacb9_1_1', 'LOAD', '-- Load 2 rows (checksum 2b5833fe5319a986) into `sandbox.shop._lopper_b7ed64e3e0d7475683dc8bd6e8abacb9_1`', true, NULL, NULL, '{"format":1,"value":{"project":"sandbox","dataset":"shop","table":"_lopper_b7ed64e3e0d7475683dc8bd6e8abacb9_1"}}', '2026-12-30 05:32:58.622174+00', 'DONE', NULL, NULL, 0, 0, 30, 35, 0, 2, 0, 0, 0, NULL);
INSERT INTO public.job OVERRIDING SYSTEM VALUE VALUES (2, 1, '2', 1, 'lopper_b7ed64e3e0d7475683dc8bd6e8abacb9_2_1', 'MERGE', 'MERGE INTO `sandbox.shop.customers` AS T
USING `sandbox.shop._lopper_b7ed64e3e0d7475683dc8bd6e8abacb9_1` AS S
ON T.`id` = S.`id`
  AND (T.`at` >= TIMESTAMP ''2025-01-05 00:00:00+00'' AND T.`at` < TIMESTAMP ''2025-01-07 00:00:00+00'')
WHEN NOT MATCHED AND S.`_lopper_insertable` THEN
  INSERT (`id`, `at`, `score`)
  VALUES (S.`id`, S.`at`, S.`score`)', true, NULL, '{"format":1,"value":{"runs":[{"from":23746,"to":23748}],"withNull":false,"withUnpartitioned":false}}', NULL, '2026-12-30 05:32:58.769978+00', 'DONE', NULL, NULL, 50, 20971520, 70, 84, 0, 2, 2, 0, 0, NULL);
INSERT INTO public.job OVERRIDING SYSTEM VALUE VALUES (3, 2, 'find-duplicates', 1, 'lopper_3b54e6555b0749d9ac4b47ad7c307114_find-duplicates_1', 'VERIFY', 'SELECT G.*, COUNT(*) OVER () AS _lopper_all_keys, SUM(G._lopper_copies) OVER () AS _lopper_all_copies FROM (
SELECT T.`id`, COUNT(*) AS _lopper_copies,
  MIN(CASE WHEN T.`at` IS NULL THEN -1 WHEN T.`at` < TIMESTAMP ''1960-01-01 00:00:00+00'' OR T.`at` >= TIMESTAMP ''2160-01-01 00:00:00+00'' THEN -2 ELSE DATE_DIFF(DATE(T.`at`), DATE ''1960-01-01'', DAY) END) AS _lopper_first_partition,
  MAX(CASE WHEN T.`at` IS NULL THEN -1 WHEN T.`at` < TIMESTAMP ''1960-01-01 00:00:00+00'' OR T.`at` >= TIMESTAMP ''2160-01-01 00:00:00+00'' THEN -2 ELSE DATE_DIFF(DATE(T.`at`), DATE ''1960-01-01'', DAY) END) AS _lopper_last_partition
FROM `sandbox.shop.customers` AS T
WHERE T.`id` IS NOT NULL
GROUP BY T.`id` HAVING COUNT(*) > 1) AS G
ORDER BY G._lopper_copies DESC LIMIT 10000', false, NULL, NULL, NULL, '2026-12-30 05:32:59.092239+00', 'DONE', NULL, NULL, 32, 10485760, 36, 42, 2, 0, 0, 0, 0, NULL);
INSERT INTO public.job OVERRIDING SYSTEM VALUE VALUES (5, 4, '1', 1, 'lopper_8991361cfb6b458bac3c9351cde0484c_1_1', 'LOAD', '-- Load 3 rows (checksum 3dfc99378ca88a6c) into `sandbox.shop._lopper_8991361cfb6b458bac3c9351cde0484c_1`', true, NULL, NULL, '{"format":1,"value":{"project":"sandbox","dataset":"shop","table":"_lopper_8991361cfb6b458bac3c9351cde0484c_1"}}', '2026-12-30 05:32:59.673854+00', 'DONE', NULL, NULL, 0, 0, 25, 25, 0, 3, 0, 0, 0, NULL);
INSERT INTO public.job OVERRIDING SYSTEM VALUE VALUES (4, 3, 'sizes', 1, 'lopper_3e533f5684dc4ba383f778aa05fadfad_sizes_1', 'SIZES', 'SELECT partition_id, IFNULL(total_rows, 0) AS total_rows,
  IFNULL(total_logical_bytes, 0) AS total_logical_bytes
FROM `sandbox`.`shop`.INFORMATION_SCHEMA.PARTITIONS
WHERE table_name = ''customers'' AND partition_id IS NOT NULL', false, NULL, NULL, NULL, '2026-12-30 05:32:59.363854+00', 'DONE', NULL, NULL, 10485760, 10485760, 20, 22, 0, 0, 0, 0, 0, NULL);
INSERT INTO public.job OVERRIDING SYSTEM VALUE VALUES (6, 4, '2', 1, 'lopper_8991361cfb6b458bac3c9351cde0484c_2_1', 'MERGE', 'MERGE INTO `sandbox.shop.orders` AS T
USING `sandbox.shop._lopper_8991361cfb6b458bac3c9351cde0484c_1` AS S
ON T.`id` = S.`id`
  AND ((T.`at` >= TIMESTAMP ''2025-01-05 00:00:00+00'' AND T.`at` < TIMESTAMP ''2025-01-06 00:00:00+00'')
    OR (T.`at` >= TIMESTAMP ''2025-02-05 00:00:00+00'' AND T.`at` < TIMESTAMP ''2025-02-06 00:00:00+00''))
WHEN NOT MATCHED AND S.`_lopper_insertable` THEN
  INSERT (`id`, `at`, `total`, `note`, `tags`, `buyer`)
  VALUES (S.`id`, S.`at`, S.`total`, S.`note`, S.`tags`, S.`buyer`)', true, NULL, '{"format":1,"value":{"runs":[{"from":23746,"to":23747},{"from":23777,"to":23778}],"withNull":false,"withUnpartitioned":false}}', NULL, '2026-12-30 05:32:59.725915+00', 'DONE', NULL, NULL, 110, 20971520, 32, 34, 0, 3, 3, 0, 0, NULL);
INSERT INTO public.job OVERRIDING SYSTEM VALUE VALUES (7, 5, '1', 1, 'lopper_cf97fa834b35446590330d7633ef35d9_1_1', 'LOAD', '-- Load 3 rows (checksum 2ef6959bf63a17da) into `sandbox.shop._lopper_cf97fa834b35446590330d7633ef35d9_1`', true, NULL, NULL, '{"format":1,"value":{"project":"sandbox","dataset":"shop","table":"_lopper_cf97fa834b35446590330d7633ef35d9_1"}}', '2026-12-30 05:32:59.95432+00', 'DONE', NULL, NULL, 0, 0, 19, 20, 0, 3, 0, 0, 0, NULL);
INSERT INTO public.job OVERRIDING SYSTEM VALUE VALUES (8, 5, '2', 1, 'lopper_cf97fa834b35446590330d7633ef35d9_2_1', 'MERGE', 'MERGE INTO `sandbox.shop.orders` AS T
USING `sandbox.shop._lopper_cf97fa834b35446590330d7633ef35d9_1` AS S
ON T.`id` = S.`id`
  AND (T.`at` >= TIMESTAMP ''2025-08-20 00:00:00+00'' AND T.`at` < TIMESTAMP ''2025-08-21 00:00:00+00'')
WHEN MATCHED AND S.`_lopper_delete` THEN DELETE
WHEN MATCHED THEN UPDATE SET
  `at` = S.`at`,
  `total` = IF(S.`_lopper_keep_2`, T.`total`, S.`total`),
  `note` = IF(S.`_lopper_keep_3`, T.`note`, S.`note`),
  `tags` = IF(S.`_lopper_keep_4`, T.`tags`, S.`tags`),
  `buyer` = IF(S.`_lopper_keep_5`, T.`buyer`, S.`buyer`)
WHEN NOT MATCHED AND S.`_lopper_insertable` AND S.`_lopper_certain` THEN
  INSERT (`id`, `at`, `total`, `note`, `tags`, `buyer`)
  VALUES (S.`id`, S.`at`, S.`total`, S.`note`, S.`tags`, S.`buyer`)', true, NULL, '{"format":1,"value":{"runs":[{"from":23973,"to":23974}],"withNull":false,"withUnpartitioned":false}}', NULL, '2026-12-30 05:33:00.003162+00', 'RUNNING', NULL, NULL, 0, 0, 0, 0, 0, 0, 0, 0, 0, NULL);
INSERT INTO public.job OVERRIDING SYSTEM VALUE VALUES (9, 6, '1', 1, 'lopper_33c1c045ef38422eb8215ba3bb543e43_1_1', 'LOAD', '-- Load 2 rows (checksum 8e812f02f67fa0c6) into `sandbox.shop._lopper_33c1c045ef38422eb8215ba3bb543e43_1`', true, NULL, NULL, '{"format":1,"value":{"project":"sandbox","dataset":"shop","table":"_lopper_33c1c045ef38422eb8215ba3bb543e43_1"}}', '2026-12-30 05:33:00.245821+00', 'DONE', NULL, NULL, 0, 0, 10, 11, 0, 2, 0, 0, 0, NULL);
INSERT INTO public.job OVERRIDING SYSTEM VALUE VALUES (10, 6, '2', 1, 'lopper_33c1c045ef38422eb8215ba3bb543e43_2_1', 'MERGE', 'MERGE INTO `sandbox.shop.events` AS T
USING `sandbox.shop._lopper_33c1c045ef38422eb8215ba3bb543e43_1` AS S
ON T.`id` = S.`id`
  AND ((T.`at` >= TIMESTAMP ''2025-01-05 00:00:00+00'' AND T.`at` < TIMESTAMP ''2025-01-06 00:00:00+00'')
    OR (T.`at` >= TIMESTAMP ''2025-03-05 00:00:00+00'' AND T.`at` < TIMESTAMP ''2025-03-06 00:00:00+00''))
WHEN NOT MATCHED AND S.`_lopper_insertable` THEN
  INSERT (`id`, `at`, `kind`)
  VALUES (S.`id`, S.`at`, S.`kind`)', true, NULL, '{"format":1,"value":{"runs":[{"from":23746,"to":23747},{"from":23805,"to":23806}],"withNull":false,"withUnpartitioned":false}}', NULL, '2026-12-30 05:33:00.286523+00', 'DONE', NULL, NULL, 48, 20971520, 26, 28, 0, 2, 2, 0, 0, NULL);
INSERT INTO public.job OVERRIDING SYSTEM VALUE VALUES (11, 7, 'count', 1, 'lopper_e42e02fb01c948d2867158ef2495cb5f_count_1', 'COUNT', 'SELECT C.ordinal, COUNT(*) AS total FROM (
SELECT CASE WHEN T.`at` IS NULL THEN -1 WHEN T.`at` < TIMESTAMP ''1960-01-01 00:00:00+00'' OR T.`at` >= TIMESTAMP ''2160-01-01 00:00:00+00'' THEN -2 ELSE DATE_DIFF(DATE(T.`at`), DATE ''1960-01-01'', MONTH) END AS ordinal
FROM `sandbox.shop.events` AS T
WHERE TRUE) AS C
GROUP BY C.ordinal LIMIT 10003', false, NULL, NULL, NULL, '2026-12-30 05:33:00.548892+00', 'DONE', NULL, NULL, 16, 10485760, 8, 10, 2, 0, 0, 0, 0, '\x018e067b22666f726d6174223a312c2276616c7565223a7b22736861706573223a5b5b7b226e616d65223a226f7264696e616c222c2274797065223a22494e543634222c226d6f6465223a224e554c4c41424c45222c226669656c6473223a5b5d2c22747261697473223a7b226d61784c656e677468223a6e756c6c2c22707265636973696f6e223a6e756c6c2c227363616c65223a6e756c6c2c2272616e67654f66223a6e756c6c2c2268617344656661756c74223a66616c73652c2269676e6f72657343617365223a66616c73657d7d2c7b226e616d65223a22746f74616c222c2274797065223a22494e543634222c226d6f6465223a224e554c4c41424c45222c226669656c6473223a5b5d2c22747261697473223a7b226d61784c656e677468223a6e756c6c2c22707265636973696f6e223a6e756c6c2c227363616c65223a6e756c6c2c2272616e67654f66223a6e756c6c2c2268617344656661756c74223a66616c73652c2269676e6f72657343617365223a66616c73657d7d5d5d2c22636f6e74656e7473223a7b2273656e74436f6c756d6e73223a5b7b226e616d65223a226f7264696e616c222c2274797065223a22494e543634222c226d6f6465223a224e554c4c41424c45222c226669656c6473223a5b5d2c22747261697473223a7b226d61784c656e677468223a6e756c6c2c22707265636973696f6e223a6e756c6c2c227363616c65223a6e756c6c2c2272616e67654f66223a6e756c6c2c2268617344656661756c74223a66616c73652c2269676e6f72657343617365223a66616c73657d7d2c7b226e616d65223a22746f74616c222c2274797065223a22494e543634222c226d6f6465223a224e554c4c41424c45222c226669656c6473223a5b5d2c22747261697473223a7b226d61784c656e677468223a6e756c6c2c22707265636973696f6e223a6e756c6c2c227363616c65223a6e756c6c2c2272616e67654f66223a6e756c6c2c2268617344656661756c74223a66616c73652c2269676e6f72657343617365223a66616c73657d7d5d2c227472756e6361746573223a66616c73657d7d7d28b52ffd2016b1000002000103033738300301310200010303373832030131');
INSERT INTO public.job OVERRIDING SYSTEM VALUE VALUES (12, 7, 'copy0', 1, 'lopper_e42e02fb01c948d2867158ef2495cb5f_copy0_1', 'COPY', 'INSERT INTO `sandbox.shop.events_new_e42e02fb` (`id`, `at`, `kind`)
SELECT T.`id`, T.`at`, T.`kind`
FROM `sandbox.shop.events` AS T
WHERE TRUE', true, NULL, NULL, NULL, '2026-12-30 05:33:00.617476+00', 'RUNNING', NULL, NULL, 0, 0, 0, 0, 0, 0, 0, 0, 0, NULL);
INSERT INTO public.operation OVERRIDING SYSTEM VALUE VALUES (1, 1, 'VERIFICATION', '{"format":1,"value":{"duplicates":true,"compare":false,"chosen":{"runs":[],"withNull":false,"withUnpartitioned":false},"allChosen":false,"repair":false}}', 'Asked for by a user.', 'token:from-environment', '2026-12-30 05:32:59.038987+00', 'DONE', 2, 3, 'ANY_TIME', 'DONE', NULL, 1, '2026-12-30 05:32:59.079652+00', '2026-12-30 05:32:59.07402+00', 0.02, NULL, 0, '2026-12-30 05:32:59.199758+00', '2026-12-30 05:32:59.047991+00', '2026-12-30 05:32:59.219429+00', 'No key has more than one row.', '{"format":1,"value":{"duplicates":{"keys":0,"extraRows":0,"partitioning":"DAILY on at","listed":[]},"comparison":null}}', '{"format":1,"value":{"bytesProcessed":32,"bytesBilled":10485760,"slotMillis":36,"modelled":true}}');
INSERT INTO public.operation OVERRIDING SYSTEM VALUE VALUES (2, 3, 'REPARTITION', '{"format":1,"value":{"partitioning":{"column":"at","type":"TIMESTAMP","granularity":"MONTHLY","range":null},"keepDays":7,"enablePredicate":true}}', 'From DAILY on at to MONTHLY on at.', 'token:from-environment', '2026-12-30 05:33:00.483136+00', 'RUNNING', 7, 1, 'ANY_TIME', NULL, 'Copying the rows', 0.1, '2026-12-30 05:33:00.615317+00', '2026-12-30 05:33:00.546417+00', 0.02, NULL, 0, '2026-12-30 05:33:00.483146+00', '2026-12-30 05:33:00.488683+00', NULL, NULL, NULL, NULL);
INSERT INTO public.operation_scratch VALUES (2, 'sandbox', 'shop', 'events_new_e42e02fb');
INSERT INTO public.operation_step VALUES (2, 'target', '{"format":1,"value":"2026-12-30T05:33:00.155Z"}');
INSERT INTO public.operation_step VALUES (2, 'before', '{"format":1,"value":{"definition":{"name":{"project":"sandbox","dataset":"shop","table":"events"},"columns":[{"name":"id","type":"INT64","mode":"NULLABLE","fields":[],"traits":{"maxLength":null,"precision":null,"scale":null,"rangeOf":null,"hasDefault":false,"ignoresCase":false}},{"name":"at","type":"TIMESTAMP","mode":"NULLABLE","fields":[],"traits":{"maxLength":null,"precision":null,"scale":null,"rangeOf":null,"hasDefault":false,"ignoresCase":false}},{"name":"kind","type":"STRING","mode":"NULLABLE","fields":[],"traits":{"maxLength":null,"precision":null,"scale":null,"rangeOf":null,"hasDefault":false,"ignoresCase":false}}],"partitioning":{"column":"at","type":"TIMESTAMP","granularity":"DAILY","range":null},"clustering":[],"partitionExpiry":null,"requirePartitionFilter":false},"createdAt":"2026-12-30T05:33:00.155Z","rows":2,"bytes":46,"partitions":2}}');
INSERT INTO public.operation_step VALUES (2, 'alerts', '{"format":1,"value":false}');
INSERT INTO public.operation_step VALUES (2, 'renamable', '{"format":1,"value":true}');
INSERT INTO public.operation_step VALUES (2, 'count', '{"format":1,"value":{"rows":{"780":1,"782":1}}}');
INSERT INTO public.operation_step VALUES (2, 'create', '{"format":1,"value":true}');
INSERT INTO public.partition_sizes VALUES (1, '{"format":1,"value":{"table":{"project":"sandbox","dataset":"shop","table":"customers"},"tableCreatedAt":"2026-12-30T05:32:58.444Z","partitioning":{"column":"at","type":"TIMESTAMP","granularity":"DAILY","range":null},"takenAt":"2026-12-30T05:32:59.429419Z","sizes":[{"partition":{"ordinal":23746},"rows":1,"bytes":24},{"partition":{"ordinal":23747},"rows":1,"bytes":24}]}}');
INSERT INTO public.quarantined_change OVERRIDING SYSTEM VALUE VALUES (1, 1, '\x01b5077b22666f726d6174223a312c2276616c7565223a7b22736861706573223a5b5b7b226e616d65223a226964222c2274797065223a22494e543634222c226d6f6465223a224e554c4c41424c45222c226669656c6473223a5b5d2c22747261697473223a7b226d61784c656e677468223a6e756c6c2c22707265636973696f6e223a6e756c6c2c227363616c65223a6e756c6c2c2272616e67654f66223a6e756c6c2c2268617344656661756c74223a66616c73652c2269676e6f72657343617365223a66616c73657d7d2c7b226e616d65223a226174222c2274797065223a2254494d455354414d50222c226d6f6465223a224e554c4c41424c45222c226669656c6473223a5b5d2c22747261697473223a7b226d61784c656e677468223a6e756c6c2c22707265636973696f6e223a6e756c6c2c227363616c65223a6e756c6c2c2272616e67654f66223a6e756c6c2c2268617344656661756c74223a66616c73652c2269676e6f72657343617365223a66616c73657d7d2c7b226e616d65223a2273636f7265222c2274797065223a22535452494e47222c226d6f6465223a224e554c4c41424c45222c226669656c6473223a5b5d2c22747261697473223a7b226d61784c656e677468223a6e756c6c2c22707265636973696f6e223a6e756c6c2c227363616c65223a6e756c6c2c2272616e67654f66223a6e756c6c2c2268617344656661756c74223a66616c73652c2269676e6f72657343617365223a66616c73657d7d5d5d2c22636f6e74656e7473223a7b2273656e74436f6c756d6e73223a5b7b226e616d65223a226964222c2274797065223a22494e543634222c226d6f6465223a224e554c4c41424c45222c226669656c6473223a5b5d2c22747261697473223a7b226d61784c656e677468223a6e756c6c2c22707265636973696f6e223a6e756c6c2c227363616c65223a6e756c6c2c2272616e67654f66223a6e756c6c2c2268617344656661756c74223a66616c73652c2269676e6f72657343617365223a66616c73657d7d2c7b226e616d65223a2273636f7265222c2274797065223a22535452494e47222c226d6f6465223a224e554c4c41424c45222c226669656c6473223a5b5d2c22747261697473223a7b226d61784c656e677468223a6e756c6c2c22707265636973696f6e223a6e756c6c2c227363616c65223a6e756c6c2c2272616e67654f66223a6e756c6c2c2268617344656661756c74223a66616c73652c2269676e6f72657343617365223a66616c73657d7d5d2c227472756e6361746573223a66616c73657d7d7d28b52ffd200f790000010001030131000306656c6576656e', NULL, NULL, '1', 'Column ''score'': ''eleven'' is not a number of type INT64. Send digits, with ''.'' before any decimals.', false, '2026-12-30 05:32:58.894561+00', NULL, NULL);
INSERT INTO public.quarantined_change OVERRIDING SYSTEM VALUE VALUES (2, 1, '\x01b5077b22666f726d6174223a312c2276616c7565223a7b22736861706573223a5b5b7b226e616d65223a226964222c2274797065223a22494e543634222c226d6f6465223a224e554c4c41424c45222c226669656c6473223a5b5d2c22747261697473223a7b226d61784c656e677468223a6e756c6c2c22707265636973696f6e223a6e756c6c2c227363616c65223a6e756c6c2c2272616e67654f66223a6e756c6c2c2268617344656661756c74223a66616c73652c2269676e6f72657343617365223a66616c73657d7d2c7b226e616d65223a226174222c2274797065223a2254494d455354414d50222c226d6f6465223a224e554c4c41424c45222c226669656c6473223a5b5d2c22747261697473223a7b226d61784c656e677468223a6e756c6c2c22707265636973696f6e223a6e756c6c2c227363616c65223a6e756c6c2c2272616e67654f66223a6e756c6c2c2268617344656661756c74223a66616c73652c2269676e6f72657343617365223a66616c73657d7d2c7b226e616d65223a2273636f7265222c2274797065223a22535452494e47222c226d6f6465223a224e554c4c41424c45222c226669656c6473223a5b5d2c22747261697473223a7b226d61784c656e677468223a6e756c6c2c22707265636973696f6e223a6e756c6c2c227363616c65223a6e756c6c2c2272616e67654f66223a6e756c6c2c2268617344656661756c74223a66616c73652c2269676e6f72657343617365223a66616c73657d7d5d5d2c22636f6e74656e7473223a7b2273656e74436f6c756d6e73223a5b7b226e616d65223a226964222c2274797065223a22494e543634222c226d6f6465223a224e554c4c41424c45222c226669656c6473223a5b5d2c22747261697473223a7b226d61784c656e677468223a6e756c6c2c22707265636973696f6e223a6e756c6c2c227363616c65223a6e756c6c2c2272616e67654f66223a6e756c6c2c2268617344656661756c74223a66616c73652c2269676e6f72657343617365223a66616c73657d7d2c7b226e616d65223a2273636f7265222c2274797065223a22535452494e47222c226d6f6465223a224e554c4c41424c45222c226669656c6473223a5b5d2c22747261697473223a7b226d61784c656e677468223a6e756c6c2c22707265636973696f6e223a6e756c6c2c227363616c65223a6e756c6c2c2272616e67654f66223a6e756c6c2c2268617344656661756c74223a66616c73652c2269676e6f72657343617365223a66616c73657d7d5d2c227472756e6361746573223a66616c73657d7d7d28b52ffd200b5900000100010301310003023132', NULL, NULL, '1', 'An earlier change to this key is quarantined.', true, '2026-12-30 05:32:58.894561+00', NULL, NULL);
INSERT INTO public.replicated_table OVERRIDING SYSTEM VALUE VALUES (1, 1, 'customers', 'sandbox', 'shop', 'customers', '{id}', '{"format":1,"value":[{"name":"id","type":"INT64"},{"name":"at","type":"TIMESTAMP"},{"name":"score","type":"STRING"}]}', NULL, NULL, NULL, NULL, true, 'at', 'DAILY', NULL, NULL, NULL, false, true, 'HARD', 3600, NULL, '{}', 'REFUSE', 'HOLD', 'HOLD', '{}', NULL, false);
INSERT INTO public.replicated_table OVERRIDING SYSTEM VALUE VALUES (2, 0, 'orders', 'sandbox', 'shop', 'orders', '{id}', '{"format":1,"value":[{"name":"id","type":"INT64"},{"name":"at","type":"TIMESTAMP"},{"name":"total","type":"NUMERIC"},{"name":"note","type":"STRING"},{"name":"tags","type":"STRING","mode":"REPEATED"},{"name":"buyer","type":"STRUCT","fields":[{"name":"city","type":"STRING"}]}]}', NULL, NULL, NULL, NULL, true, 'at', 'DAILY', NULL, NULL, NULL, false, true, 'HARD', 3600, NULL, '{}', 'REFUSE', 'HOLD', 'HOLD', '{}', NULL, false);
INSERT INTO public.replicated_table OVERRIDING SYSTEM VALUE VALUES (3, 0, 'events', 'sandbox', 'shop', 'events', '{id}', '{"format":1,"value":[{"name":"id","type":"INT64"},{"name":"at","type":"TIMESTAMP"},{"name":"kind","type":"STRING"}]}', NULL, NULL, NULL, NULL, true, 'at', 'DAILY', NULL, NULL, NULL, false, true, 'HARD', 3600, NULL, '{}', 'REFUSE', 'HOLD', 'HOLD', '{}', NULL, false);
INSERT INTO public.run OVERRIDING SYSTEM VALUE VALUES (1, 'b7ed64e3-e0d7-4756-83dc-8bd6e8abacb9', 1, 'FLUSH', 'sandbox', 'sandbox', true, 'DONE', NULL, '2026-12-30 05:32:58.515518+00', '2026-12-30 05:32:58.89065+00', true, 50, 20971520, 100, 2, 0, 0, NULL);
INSERT INTO public.run OVERRIDING SYSTEM VALUE VALUES (2, '3b54e655-5b07-49d9-ac4b-47ad7c307114', 1, 'VERIFICATION', 'sandbox', 'sandbox', true, 'DONE', NULL, '2026-12-30 05:32:59.047469+00', '2026-12-30 05:32:59.212908+00', true, 32, 10485760, 36, 0, 0, 0, NULL);
INSERT INTO public.run OVERRIDING SYSTEM VALUE VALUES (3, '3e533f56-84dc-4ba3-83f7-78aa05fadfad', 1, 'SIZES', 'sandbox', 'sandbox', true, 'DONE', NULL, '2026-12-30 05:32:59.360162+00', '2026-12-30 05:32:59.422464+00', true, 10485760, 10485760, 20, 0, 0, 0, NULL);
INSERT INTO public.run OVERRIDING SYSTEM VALUE VALUES (4, '8991361c-fb6b-458b-ac3c-9351cde0484c', 2, 'FLUSH', 'sandbox', 'sandbox', true, 'DONE', NULL, '2026-12-30 05:32:59.653364+00', '2026-12-30 05:32:59.774325+00', true, 110, 20971520, 57, 3, 0, 0, NULL);
INSERT INTO public.run OVERRIDING SYSTEM VALUE VALUES (5, 'cf97fa83-4b35-4465-9033-0d7633ef35d9', 2, 'FLUSH', 'sandbox', 'sandbox', true, 'RUNNING', NULL, '2026-12-30 05:32:59.92718+00', NULL, false, 0, 0, 19, 0, 0, 0, NULL);
INSERT INTO public.run OVERRIDING SYSTEM VALUE VALUES (6, '33c1c045-ef38-422e-b821-5ba3bb543e43', 3, 'FLUSH', 'sandbox', 'sandbox', true, 'DONE', NULL, '2026-12-30 05:33:00.22679+00', '2026-12-30 05:33:00.332567+00', true, 48, 20971520, 36, 2, 0, 0, NULL);
INSERT INTO public.run OVERRIDING SYSTEM VALUE VALUES (7, 'e42e02fb-01c9-48d2-8671-58ef2495cb5f', 3, 'REPARTITION', 'sandbox', 'sandbox', true, 'RUNNING', NULL, '2026-12-30 05:33:00.488104+00', NULL, false, 16, 10485760, 8, 0, 0, 0, NULL);
INSERT INTO public.scheduled_tasks VALUES ('watch-for-incidents', 'recurring', NULL, '2026-12-30 05:33:04.376988+00', false, NULL, '2026-12-30 05:32:54.376988+00', NULL, 0, NULL, 3, NULL);
INSERT INTO public.scheduled_tasks VALUES ('roll-up-history', 'recurring', NULL, '2026-12-30 06:32:54.382784+00', false, NULL, '2026-12-30 05:32:54.382784+00', NULL, 0, NULL, 3, NULL);
INSERT INTO public.scheduled_tasks VALUES ('close-abandoned-readings', 'recurring', NULL, '2026-12-30 05:42:54.373005+00', false, NULL, '2026-12-30 05:32:54.373005+00', NULL, 0, NULL, 3, NULL);
INSERT INTO public.scheduled_tasks VALUES ('book-runs', 'recurring', NULL, '2026-12-30 05:33:09.39648+00', false, NULL, '2026-12-30 05:32:54.39648+00', NULL, 0, NULL, 3, NULL);
INSERT INTO public.scheduled_tasks VALUES ('scheduled-verifications', 'recurring', NULL, '2026-12-30 05:33:24.397838+00', false, NULL, '2026-12-30 05:32:54.397838+00', NULL, 0, NULL, 3, NULL);
INSERT INTO public.scheduled_tasks VALUES ('flush', '2', NULL, '2026-12-30 05:32:59.90459+00', true, 'a-host', NULL, NULL, NULL, '2026-12-30 05:33:00.355345+00', 2, NULL);
INSERT INTO public.scheduled_tasks VALUES ('operation', '2', NULL, '2026-12-30 05:33:00.49148+00', true, 'a-host', NULL, NULL, NULL, '2026-12-30 05:33:00.495627+00', 2, NULL);
INSERT INTO public.segment VALUES (1, 2, 2, 40, 1388, '2026-12-30 05:32:59.548584+00', '\x01e2087b22666f726d6174223a312c2276616c7565223a7b22736861706573223a5b5b7b226e616d65223a226964222c2274797065223a22494e543634222c226d6f6465223a224e554c4c41424c45222c226669656c6473223a5b5d2c22747261697473223a7b226d61784c656e677468223a6e756c6c2c22707265636973696f6e223a6e756c6c2c227363616c65223a6e756c6c2c2272616e67654f66223a6e756c6c2c2268617344656661756c74223a66616c73652c2269676e6f72657343617365223a66616c73657d7d2c7b226e616d65223a226174222c2274797065223a2254494d455354414d50222c226d6f6465223a224e554c4c41424c45222c226669656c6473223a5b5d2c22747261697473223a7b226d61784c656e677468223a6e756c6c2c22707265636973696f6e223a6e756c6c2c227363616c65223a6e756c6c2c2272616e67654f66223a6e756c6c2c2268617344656661756c74223a66616c73652c2269676e6f72657343617365223a66616c73657d7d2c7b226e616d65223a2273636f7265222c2274797065223a22494e543634222c226d6f6465223a224e554c4c41424c45222c226669656c6473223a5b5d2c22747261697473223a7b226d61784c656e677468223a6e756c6c2c22707265636973696f6e223a6e756c6c2c227363616c65223a6e756c6c2c2272616e67654f66223a6e756c6c2c2268617344656661756c74223a66616c73652c2269676e6f72657343617365223a66616c73657d7d5d5d2c22636f6e74656e7473223a7b2273656e74436f6c756d6e73223a5b7b226e616d65223a226964222c2274797065223a22494e543634222c226d6f6465223a224e554c4c41424c45222c226669656c6473223a5b5d2c22747261697473223a7b226d61784c656e677468223a6e756c6c2c22707265636973696f6e223a6e756c6c2c227363616c65223a6e756c6c2c2272616e67654f66223a6e756c6c2c2268617344656661756c74223a66616c73652c2269676e6f72657343617365223a66616c73657d7d2c7b226e616d65223a226174222c2274797065223a2254494d455354414d50222c226d6f6465223a224e554c4c41424c45222c226669656c6473223a5b5d2c22747261697473223a7b226d61784c656e677468223a6e756c6c2c22707265636973696f6e223a6e756c6c2c227363616c65223a6e756c6c2c2272616e67654f66223a6e756c6c2c2268617344656661756c74223a66616c73652c2269676e6f72657343617365223a66616c73657d7d2c7b226e616d65223a2273636f7265222c2274797065223a22494e543634222c226d6f6465223a224e554c4c41424c45222c226669656c6473223a5b5d2c22747261697473223a7b226d61784c656e677468223a6e756c6c2c22707265636973696f6e223a6e756c6c2c227363616c65223a6e756c6c2c2272616e67654f66223a6e756c6c2c2268617344656661756c74223a66616c73652c2269676e6f72657343617365223a66616c73657d7d5d2c227472756e6361746573223a66616c73657d7d7d28b52ffd20284101000000010301330314323032352d30312d30375430303a30303a30305a030233300301030132000000');
INSERT INTO public.segment VALUES (2, 2, 3, 77, 2215, '2026-12-30 05:32:59.886256+00', '\x019e0e7b22666f726d6174223a312c2276616c7565223a7b22736861706573223a5b5b7b226e616d65223a226964222c2274797065223a22494e543634222c226d6f6465223a224e554c4c41424c45222c226669656c6473223a5b5d2c22747261697473223a7b226d61784c656e677468223a6e756c6c2c22707265636973696f6e223a6e756c6c2c227363616c65223a6e756c6c2c2272616e67654f66223a6e756c6c2c2268617344656661756c74223a66616c73652c2269676e6f72657343617365223a66616c73657d7d2c7b226e616d65223a226174222c2274797065223a2254494d455354414d50222c226d6f6465223a224e554c4c41424c45222c226669656c6473223a5b5d2c22747261697473223a7b226d61784c656e677468223a6e756c6c2c22707265636973696f6e223a6e756c6c2c227363616c65223a6e756c6c2c2272616e67654f66223a6e756c6c2c2268617344656661756c74223a66616c73652c2269676e6f72657343617365223a66616c73657d7d2c7b226e616d65223a22746f74616c222c2274797065223a224e554d45524943222c226d6f6465223a224e554c4c41424c45222c226669656c6473223a5b5d2c22747261697473223a7b226d61784c656e677468223a6e756c6c2c22707265636973696f6e223a6e756c6c2c227363616c65223a6e756c6c2c2272616e67654f66223a6e756c6c2c2268617344656661756c74223a66616c73652c2269676e6f72657343617365223a66616c73657d7d2c7b226e616d65223a226e6f7465222c2274797065223a22535452494e47222c226d6f6465223a224e554c4c41424c45222c226669656c6473223a5b5d2c22747261697473223a7b226d61784c656e677468223a6e756c6c2c22707265636973696f6e223a6e756c6c2c227363616c65223a6e756c6c2c2272616e67654f66223a6e756c6c2c2268617344656661756c74223a66616c73652c2269676e6f72657343617365223a66616c73657d7d2c7b226e616d65223a2274616773222c2274797065223a22535452494e47222c226d6f6465223a225245504541544544222c226669656c6473223a5b5d2c22747261697473223a7b226d61784c656e677468223a6e756c6c2c22707265636973696f6e223a6e756c6c2c227363616c65223a6e756c6c2c2272616e67654f66223a6e756c6c2c2268617344656661756c74223a66616c73652c2269676e6f72657343617365223a66616c73657d7d2c7b226e616d65223a226275796572222c2274797065223a22535452554354222c226d6f6465223a224e554c4c41424c45222c226669656c6473223a5b7b226e616d65223a2263697479222c2274797065223a22535452494e47222c226d6f6465223a224e554c4c41424c45222c226669656c6473223a5b5d2c22747261697473223a7b226d61784c656e677468223a6e756c6c2c22707265636973696f6e223a6e756c6c2c227363616c65223a6e756c6c2c2272616e67654f66223a6e756c6c2c2268617344656661756c74223a66616c73652c2269676e6f72657343617365223a66616c73657d7d5d2c22747261697473223a7b226d61784c656e677468223a6e756c6c2c22707265636973696f6e223a6e756c6c2c227363616c65223a6e756c6c2c2272616e67654f66223a6e756c6c2c2268617344656661756c74223a66616c73652c2269676e6f72657343617365223a66616c73657d7d5d5d2c22636f6e74656e7473223a7b2273656e74436f6c756d6e73223a5b7b226e616d65223a226964222c2274797065223a22494e543634222c226d6f6465223a224e554c4c41424c45222c226669656c6473223a5b5d2c22747261697473223a7b226d61784c656e677468223a6e756c6c2c22707265636973696f6e223a6e756c6c2c227363616c65223a6e756c6c2c2272616e67654f66223a6e756c6c2c2268617344656661756c74223a66616c73652c2269676e6f72657343617365223a66616c73657d7d2c7b226e616d65223a226174222c2274797065223a2254494d455354414d50222c226d6f6465223a224e554c4c41424c45222c226669656c6473223a5b5d2c22747261697473223a7b226d61784c656e677468223a6e756c6c2c22707265636973696f6e223a6e756c6c2c227363616c65223a6e756c6c2c2272616e67654f66223a6e756c6c2c2268617344656661756c74223a66616c73652c2269676e6f72657343617365223a66616c73657d7d2c7b226e616d65223a22746f74616c222c2274797065223a224e554d45524943222c226d6f6465223a224e554c4c41424c45222c226669656c6473223a5b5d2c22747261697473223a7b226d61784c656e677468223a6e756c6c2c22707265636973696f6e223a6e756c6c2c227363616c65223a6e756c6c2c2272616e67654f66223a6e756c6c2c2268617344656661756c74223a66616c73652c2269676e6f72657343617365223a66616c73657d7d5d2c227472756e6361746573223a66616c73657d7d7d28b52ffd204df5010024030100010301310314323032352d30382d32305430393a30303a30305a00000000030103013200010301343132030134000000030020c34e1de20c3c01');
INSERT INTO public.segment VALUES (2, 3, 3, 95, 2542, '2026-12-30 05:33:00.128509+00', '\x01d6137b22666f726d6174223a312c2276616c7565223a7b22736861706573223a5b5b7b226e616d65223a226964222c2274797065223a22494e543634222c226d6f6465223a224e554c4c41424c45222c226669656c6473223a5b5d2c22747261697473223a7b226d61784c656e677468223a6e756c6c2c22707265636973696f6e223a6e756c6c2c227363616c65223a6e756c6c2c2272616e67654f66223a6e756c6c2c2268617344656661756c74223a66616c73652c2269676e6f72657343617365223a66616c73657d7d2c7b226e616d65223a226174222c2274797065223a2254494d455354414d50222c226d6f6465223a224e554c4c41424c45222c226669656c6473223a5b5d2c22747261697473223a7b226d61784c656e677468223a6e756c6c2c22707265636973696f6e223a6e756c6c2c227363616c65223a6e756c6c2c2272616e67654f66223a6e756c6c2c2268617344656661756c74223a66616c73652c2269676e6f72657343617365223a66616c73657d7d2c7b226e616d65223a22746f74616c222c2274797065223a224e554d45524943222c226d6f6465223a224e554c4c41424c45222c226669656c6473223a5b5d2c22747261697473223a7b226d61784c656e677468223a6e756c6c2c22707265636973696f6e223a6e756c6c2c227363616c65223a6e756c6c2c2272616e67654f66223a6e756c6c2c2268617344656661756c74223a66616c73652c2269676e6f72657343617365223a66616c73657d7d2c7b226e616d65223a226e6f7465222c2274797065223a22535452494e47222c226d6f6465223a224e554c4c41424c45222c226669656c6473223a5b5d2c22747261697473223a7b226d61784c656e677468223a6e756c6c2c22707265636973696f6e223a6e756c6c2c227363616c65223a6e756c6c2c2272616e67654f66223a6e756c6c2c2268617344656661756c74223a66616c73652c2269676e6f72657343617365223a66616c73657d7d2c7b226e616d65223a2274616773222c2274797065223a22535452494e47222c226d6f6465223a225245504541544544222c226669656c6473223a5b5d2c22747261697473223a7b226d61784c656e677468223a6e756c6c2c22707265636973696f6e223a6e756c6c2c227363616c65223a6e756c6c2c2272616e67654f66223a6e756c6c2c2268617344656661756c74223a66616c73652c2269676e6f72657343617365223a66616c73657d7d2c7b226e616d65223a226275796572222c2274797065223a22535452554354222c226d6f6465223a224e554c4c41424c45222c226669656c6473223a5b7b226e616d65223a2263697479222c2274797065223a22535452494e47222c226d6f6465223a224e554c4c41424c45222c226669656c6473223a5b5d2c22747261697473223a7b226d61784c656e677468223a6e756c6c2c22707265636973696f6e223a6e756c6c2c227363616c65223a6e756c6c2c2272616e67654f66223a6e756c6c2c2268617344656661756c74223a66616c73652c2269676e6f72657343617365223a66616c73657d7d5d2c22747261697473223a7b226d61784c656e677468223a6e756c6c2c22707265636973696f6e223a6e756c6c2c227363616c65223a6e756c6c2c2272616e67654f66223a6e756c6c2c2268617344656661756c74223a66616c73652c2269676e6f72657343617365223a66616c73657d7d5d5d2c22636f6e74656e7473223a7b2273656e74436f6c756d6e73223a5b7b226e616d65223a226964222c2274797065223a22494e543634222c226d6f6465223a224e554c4c41424c45222c226669656c6473223a5b5d2c22747261697473223a7b226d61784c656e677468223a6e756c6c2c22707265636973696f6e223a6e756c6c2c227363616c65223a6e756c6c2c2272616e67654f66223a6e756c6c2c2268617344656661756c74223a66616c73652c2269676e6f72657343617365223a66616c73657d7d2c7b226e616d65223a226174222c2274797065223a2254494d455354414d50222c226d6f6465223a224e554c4c41424c45222c226669656c6473223a5b5d2c22747261697473223a7b226d61784c656e677468223a6e756c6c2c22707265636973696f6e223a6e756c6c2c227363616c65223a6e756c6c2c2272616e67654f66223a6e756c6c2c2268617344656661756c74223a66616c73652c2269676e6f72657343617365223a66616c73657d7d2c7b226e616d65223a22746f74616c222c2274797065223a224e554d45524943222c226d6f6465223a224e554c4c41424c45222c226669656c6473223a5b5d2c22747261697473223a7b226d61784c656e677468223a6e756c6c2c22707265636973696f6e223a6e756c6c2c227363616c65223a6e756c6c2c2272616e67654f66223a6e756c6c2c2268617344656661756c74223a66616c73652c2269676e6f72657343617365223a66616c73657d7d2c7b226e616d65223a226e6f7465222c2274797065223a22535452494e47222c226d6f6465223a224e554c4c41424c45222c226669656c6473223a5b5d2c22747261697473223a7b226d61784c656e677468223a6e756c6c2c22707265636973696f6e223a6e756c6c2c227363616c65223a6e756c6c2c2272616e67654f66223a6e756c6c2c2268617344656661756c74223a66616c73652c2269676e6f72657343617365223a66616c73657d7d2c7b226e616d65223a2274616773222c2274797065223a22535452494e47222c226d6f6465223a225245504541544544222c226669656c6473223a5b5d2c22747261697473223a7b226d61784c656e677468223a6e756c6c2c22707265636973696f6e223a6e756c6c2c227363616c65223a6e756c6c2c2272616e67654f66223a6e756c6c2c2268617344656661756c74223a66616c73652c2269676e6f72657343617365223a66616c73657d7d2c7b226e616d65223a226275796572222c2274797065223a22535452554354222c226d6f6465223a224e554c4c41424c45222c226669656c6473223a5b7b226e616d65223a2263697479222c2274797065223a22535452494e47222c226d6f6465223a224e554c4c41424c45222c226669656c6473223a5b5d2c22747261697473223a7b226d61784c656e677468223a6e756c6c2c22707265636973696f6e223a6e756c6c2c227363616c65223a6e756c6c2c2272616e67654f66223a6e756c6c2c2268617344656661756c74223a66616c73652c2269676e6f72657343617365223a66616c73657d7d5d2c22747261697473223a7b226d61784c656e677468223a6e756c6c2c22707265636973696f6e223a6e756c6c2c227363616c65223a6e756c6c2c2272616e67654f66223a6e756c6c2c2268617344656661756c74223a66616c73652c2269676e6f72657343617365223a66616c73657d7d5d2c227472756e6361746573223a66616c73657d7d7d28b52ffd205f7d0200c244111db035c301384d921cd060dd8d3dbf68172264efdd2655ab13255b6e99020fbdc18b9e80e83b96ff33960c0008856628d5c33a6c52cfc6f2f4340e66515c632b418abe58ce02002e45ec56c2');
INSERT INTO public.source VALUES ('shop', 'fac477da', 1, '{"format":1,"value":{"type":"POSTGRES","host":"127.0.0.1","port":SOURCE_PORT,"database":"shop","user":"shop","tls":"PREFER"}}', 'v1:03cd06fe:53tVoTqkDwI6X3KS:4bVqoZgaE3NwfVIScfArYjpa6A5rk4KRY0tz49VOtin1wSoVLLF4Gg==', NULL);
INSERT INTO public.source_state VALUES ('shop', '30ebc64b-d73d-41c6-8ade-a63e6d12c70d', '2026-12-30 05:33:15.340713+00', 'IDLE', NULL, NULL, NULL, NULL, 0);
INSERT INTO public.table_alert VALUES (1, 'TARGET_RECREATED', 'sandbox.shop.customers was dropped and created again. Check that it has all its rows.', '2026-12-30 05:32:58.549671+00');
INSERT INTO public.table_revision VALUES (1, 0, '2026-12-30 05:32:57.951168+00', 'token:from-environment', '{"format":1,"value":{"destination":"sandbox","dataset":"shop","table":"customers","primaryKey":["id"],"columns":[{"name":"id","type":"INT64"},{"name":"at","type":"TIMESTAMP"},{"name":"score","type":"STRING"}],"mergePredicate":{"enabled":true,"column":"at","granularity":"DAILY","stable":false},"trustInserts":true,"deletes":"HARD","flushInterval":"PT2H","excludedColumns":[],"newColumns":"REFUSE","onTruncate":"HOLD","onSchemaChange":"HOLD","clustering":[],"requirePartitionFilter":false}}');
INSERT INTO public.table_revision VALUES (1, 1, '2026-12-30 05:32:58.13852+00', 'token:from-environment', '{"format":1,"value":{"destination":"sandbox","dataset":"shop","table":"customers","primaryKey":["id"],"columns":[{"name":"id","type":"INT64"},{"name":"at","type":"TIMESTAMP"},{"name":"score","type":"STRING"}],"mergePredicate":{"enabled":true,"column":"at","granularity":"DAILY","stable":false},"trustInserts":true,"deletes":"HARD","flushInterval":"PT1H","excludedColumns":[],"newColumns":"REFUSE","onTruncate":"HOLD","onSchemaChange":"HOLD","clustering":[],"requirePartitionFilter":false}}');
INSERT INTO public.table_revision VALUES (2, 0, '2026-12-30 05:32:59.604524+00', 'token:from-environment', '{"format":1,"value":{"destination":"sandbox","dataset":"shop","table":"orders","primaryKey":["id"],"columns":[{"name":"id","type":"INT64"},{"name":"at","type":"TIMESTAMP"},{"name":"total","type":"NUMERIC"},{"name":"note","type":"STRING"},{"name":"tags","type":"STRING","mode":"REPEATED"},{"name":"buyer","type":"STRUCT","fields":[{"name":"city","type":"STRING"}]}],"mergePredicate":{"enabled":true,"column":"at","granularity":"DAILY","stable":false},"trustInserts":true,"deletes":"HARD","flushInterval":"PT1H","excludedColumns":[],"newColumns":"REFUSE","onTruncate":"HOLD","onSchemaChange":"HOLD","clustering":[],"requirePartitionFilter":false}}');
INSERT INTO public.table_revision VALUES (3, 0, '2026-12-30 05:33:00.1741+00', 'token:from-environment', '{"format":1,"value":{"destination":"sandbox","dataset":"shop","table":"events","primaryKey":["id"],"columns":[{"name":"id","type":"INT64"},{"name":"at","type":"TIMESTAMP"},{"name":"kind","type":"STRING"}],"mergePredicate":{"enabled":true,"column":"at","granularity":"DAILY","stable":false},"trustInserts":true,"deletes":"HARD","flushInterval":"PT1H","excludedColumns":[],"newColumns":"REFUSE","onTruncate":"HOLD","onSchemaChange":"HOLD","clustering":[],"requirePartitionFilter":false}}');
INSERT INTO public.table_state VALUES (2, false, false, NULL, NULL, 0, '2026-12-30 05:32:59.904374+00', '{"format":1,"value":{"definition":{"name":{"project":"sandbox","dataset":"shop","table":"orders"},"columns":[{"name":"id","type":"INT64","mode":"NULLABLE","fields":[],"traits":{"maxLength":null,"precision":null,"scale":null,"rangeOf":null,"hasDefault":false,"ignoresCase":false}},{"name":"at","type":"TIMESTAMP","mode":"NULLABLE","fields":[],"traits":{"maxLength":null,"precision":null,"scale":null,"rangeOf":null,"hasDefault":false,"ignoresCase":false}},{"name":"total","type":"NUMERIC","mode":"NULLABLE","fields":[],"traits":{"maxLength":null,"precision":null,"scale":null,"rangeOf":null,"hasDefault":false,"ignoresCase":false}},{"name":"note","type":"STRING","mode":"NULLABLE","fields":[],"traits":{"maxLength":null,"precision":null,"scale":null,"rangeOf":null,"hasDefault":false,"ignoresCase":false}},{"name":"tags","type":"STRING","mode":"REPEATED","fields":[],"traits":{"maxLength":null,"precision":null,"scale":null,"rangeOf":null,"hasDefault":false,"ignoresCase":false}},{"name":"buyer","type":"STRUCT","mode":"NULLABLE","fields":[{"name":"city","type":"STRING","mode":"NULLABLE","fields":[],"traits":{"maxLength":null,"precision":null,"scale":null,"rangeOf":null,"hasDefault":false,"ignoresCase":false}}],"traits":{"maxLength":null,"precision":null,"scale":null,"rangeOf":null,"hasDefault":false,"ignoresCase":false}}],"partitioning":{"column":"at","type":"TIMESTAMP","granularity":"DAILY","range":null},"clustering":[],"partitionExpiry":null,"requirePartitionFilter":false},"createdAt":"2026-12-30T05:32:59.583Z","rows":3,"bytes":107,"partitions":2}}');
INSERT INTO public.table_state VALUES (1, true, false, NULL, NULL, 0, NULL, '{"format":1,"value":{"definition":{"name":{"project":"sandbox","dataset":"shop","table":"customers"},"columns":[{"name":"id","type":"INT64","mode":"NULLABLE","fields":[],"traits":{"maxLength":null,"precision":null,"scale":null,"rangeOf":null,"hasDefault":false,"ignoresCase":false}},{"name":"at","type":"TIMESTAMP","mode":"NULLABLE","fields":[],"traits":{"maxLength":null,"precision":null,"scale":null,"rangeOf":null,"hasDefault":false,"ignoresCase":false}},{"name":"score","type":"INT64","mode":"NULLABLE","fields":[],"traits":{"maxLength":null,"precision":null,"scale":null,"rangeOf":null,"hasDefault":false,"ignoresCase":false}}],"partitioning":{"column":"at","type":"TIMESTAMP","granularity":"DAILY","range":null},"clustering":[],"partitionExpiry":null,"requirePartitionFilter":false},"createdAt":"2026-12-30T05:32:58.444Z","rows":2,"bytes":48,"partitions":2}}');
INSERT INTO public.table_state VALUES (3, false, false, NULL, 'repartition', 0, NULL, '{"format":1,"value":{"definition":{"name":{"project":"sandbox","dataset":"shop","table":"events"},"columns":[{"name":"id","type":"INT64","mode":"NULLABLE","fields":[],"traits":{"maxLength":null,"precision":null,"scale":null,"rangeOf":null,"hasDefault":false,"ignoresCase":false}},{"name":"at","type":"TIMESTAMP","mode":"NULLABLE","fields":[],"traits":{"maxLength":null,"precision":null,"scale":null,"rangeOf":null,"hasDefault":false,"ignoresCase":false}},{"name":"kind","type":"STRING","mode":"NULLABLE","fields":[],"traits":{"maxLength":null,"precision":null,"scale":null,"rangeOf":null,"hasDefault":false,"ignoresCase":false}}],"partitioning":{"column":"at","type":"TIMESTAMP","granularity":"DAILY","range":null},"clustering":[],"partitionExpiry":null,"requirePartitionFilter":false},"createdAt":"2026-12-30T05:33:00.155Z","rows":2,"bytes":46,"partitions":2}}');
INSERT INTO public.verification_schedule VALUES (1, 604800, true, false, false, '2027-01-06 05:32:59.331908+00');
SELECT pg_catalog.setval('public.audit_entry_id_seq', 12, true);
SELECT pg_catalog.setval('public.destination_version', 1, true);
SELECT pg_catalog.setval('public.job_id_seq', 12, true);
SELECT pg_catalog.setval('public.operation_id_seq', 2, true);
SELECT pg_catalog.setval('public.quarantined_change_id_seq', 2, true);
SELECT pg_catalog.setval('public.replicated_table_id_seq', 3, true);
SELECT pg_catalog.setval('public.run_id_seq', 7, true);
SELECT pg_catalog.setval('public.snapshot_segment_id_seq', 1, false);
SELECT pg_catalog.setval('public.webhook_message_number_seq', 1, false);
ALTER TABLE ONLY public.api_token
    ADD CONSTRAINT api_token_hash_key UNIQUE (hash);
ALTER TABLE ONLY public.api_token
    ADD CONSTRAINT api_token_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.app_user
    ADD CONSTRAINT app_user_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.app_user
    ADD CONSTRAINT app_user_sso_subject_key UNIQUE (sso_subject);
ALTER TABLE ONLY public.audit_entry
    ADD CONSTRAINT audit_entry_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.demo_example
    ADD CONSTRAINT demo_example_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.destination
    ADD CONSTRAINT destination_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.flush
    ADD CONSTRAINT flush_pkey PRIMARY KEY (run_id);
ALTER TABLE ONLY public.flyway_schema_history
    ADD CONSTRAINT flyway_schema_history_pk PRIMARY KEY (installed_rank);
ALTER TABLE ONLY public.idempotency_key
    ADD CONSTRAINT idempotency_key_pkey PRIMARY KEY (table_id, key);
ALTER TABLE ONLY public.inbox
    ADD CONSTRAINT inbox_pkey PRIMARY KEY (table_id);
ALTER TABLE ONLY public.incident
    ADD CONSTRAINT incident_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.incident
    ADD CONSTRAINT incident_scope_name_kind_key UNIQUE (scope, name, kind);
ALTER TABLE ONLY public.job
    ADD CONSTRAINT job_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.job
    ADD CONSTRAINT job_run_id_step_attempt_key UNIQUE (run_id, step, attempt);
ALTER TABLE ONLY public.kafka_subscription
    ADD CONSTRAINT kafka_subscription_pkey PRIMARY KEY (table_id);
ALTER TABLE ONLY public.ledger
    ADD CONSTRAINT ledger_pkey PRIMARY KEY (table_id, started_at, kind, destination, modelled, settings_version);
ALTER TABLE ONLY public.login_attempt
    ADD CONSTRAINT login_attempt_pkey PRIMARY KEY (counter);
ALTER TABLE ONLY public.operation
    ADD CONSTRAINT operation_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.operation_scratch
    ADD CONSTRAINT operation_scratch_pkey PRIMARY KEY (operation_id, project, dataset, table_name);
ALTER TABLE ONLY public.operation_step
    ADD CONSTRAINT operation_step_pkey PRIMARY KEY (operation_id, name);
ALTER TABLE ONLY public.partition_sizes
    ADD CONSTRAINT partition_sizes_pkey PRIMARY KEY (table_id);
ALTER TABLE ONLY public.pending_column
    ADD CONSTRAINT pending_column_pkey PRIMARY KEY (table_id, folded_name);
ALTER TABLE ONLY public.postgres_feed
    ADD CONSTRAINT postgres_feed_pkey PRIMARY KEY (table_id);
ALTER TABLE ONLY public.postgres_slot
    ADD CONSTRAINT postgres_slot_pkey PRIMARY KEY (source_name);
ALTER TABLE ONLY public.quarantined_change
    ADD CONSTRAINT quarantined_change_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.replicated_table
    ADD CONSTRAINT replicated_table_name_key UNIQUE (name);
ALTER TABLE ONLY public.replicated_table
    ADD CONSTRAINT replicated_table_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.run
    ADD CONSTRAINT run_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.scan_share
    ADD CONSTRAINT scan_share_pkey PRIMARY KEY (table_id);
ALTER TABLE ONLY public.scheduled_tasks
    ADD CONSTRAINT scheduled_tasks_pkey PRIMARY KEY (task_name, task_instance);
ALTER TABLE ONLY public.segment
    ADD CONSTRAINT segment_pkey PRIMARY KEY (table_id, number);
ALTER TABLE ONLY public.snapshot_segment
    ADD CONSTRAINT snapshot_segment_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.source
    ADD CONSTRAINT source_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.source_position
    ADD CONSTRAINT source_position_pkey PRIMARY KEY (table_id, part);
ALTER TABLE ONLY public.source_state
    ADD CONSTRAINT source_state_holder_key UNIQUE (holder);
ALTER TABLE ONLY public.source_state
    ADD CONSTRAINT source_state_pkey PRIMARY KEY (source_name);
ALTER TABLE ONLY public.spring_session_attributes
    ADD CONSTRAINT spring_session_attributes_pkey PRIMARY KEY (session_primary_id, attribute_name);
ALTER TABLE ONLY public.spring_session
    ADD CONSTRAINT spring_session_pkey PRIMARY KEY (primary_id);
ALTER TABLE ONLY public.spring_session
    ADD CONSTRAINT spring_session_session_id_key UNIQUE (session_id);
ALTER TABLE ONLY public.table_alert
    ADD CONSTRAINT table_alert_pkey PRIMARY KEY (table_id, kind);
ALTER TABLE ONLY public.table_revision
    ADD CONSTRAINT table_revision_pkey PRIMARY KEY (table_id, version);
ALTER TABLE ONLY public.table_state
    ADD CONSTRAINT table_state_pkey PRIMARY KEY (table_id);
ALTER TABLE ONLY public.unchecked_adoption
    ADD CONSTRAINT unchecked_adoption_pkey PRIMARY KEY (table_id);
ALTER TABLE ONLY public.unfit_row
    ADD CONSTRAINT unfit_row_pkey PRIMARY KEY (operation_id, digest);
ALTER TABLE ONLY public.verification_schedule
    ADD CONSTRAINT verification_schedule_pkey PRIMARY KEY (table_id);
ALTER TABLE ONLY public.waste_survey
    ADD CONSTRAINT waste_survey_pkey PRIMARY KEY (destination);
ALTER TABLE ONLY public.webhook_message
    ADD CONSTRAINT webhook_message_pkey PRIMARY KEY (number);
CREATE UNIQUE INDEX app_user_name_in_any_case ON public.app_user USING btree (lower(name));
CREATE INDEX audit_entry_by_subject ON public.audit_entry USING btree (subject_name, id);
CREATE INDEX flyway_schema_history_s_idx ON public.flyway_schema_history USING btree (success);
CREATE INDEX idempotency_key_table_id_accepted_at_idx ON public.idempotency_key USING btree (table_id, accepted_at);
CREATE INDEX job_created_at_idx ON public.job USING btree (created_at) WHERE (kind = 'LOAD'::text);
CREATE INDEX ledger_started_at_idx ON public.ledger USING btree (started_at);
CREATE UNIQUE INDEX one_flush_at_a_time ON public.run USING btree (table_id) WHERE ((kind = 'FLUSH'::text) AND (state = 'RUNNING'::text));
CREATE UNIQUE INDEX one_operation_at_a_time ON public.operation USING btree (table_id) WHERE (state = ANY (ARRAY['RUNNING'::text, 'HELD'::text]));
CREATE INDEX operation_run_id_idx ON public.operation USING btree (run_id);
CREATE INDEX operation_table_id_id_idx ON public.operation USING btree (table_id, id);
CREATE INDEX postgres_feed_source_name_idx ON public.postgres_feed USING btree (source_name);
CREATE INDEX quarantined_change_table_id_id_idx ON public.quarantined_change USING btree (table_id, id);
CREATE INDEX quarantined_change_table_id_idx ON public.quarantined_change USING btree (table_id) WHERE ((asked IS NOT NULL) OR (claimed IS NOT NULL));
CREATE INDEX replicated_table_source_name_idx ON public.replicated_table USING btree (source_name);
CREATE INDEX run_started_at_idx ON public.run USING btree (started_at);
CREATE INDEX run_table_id_idx ON public.run USING btree (table_id) WHERE (NOT closed);
CREATE INDEX run_table_id_idx1 ON public.run USING btree (table_id) WHERE (booked_unpruned_bytes IS NULL);
CREATE INDEX run_table_id_kind_id_idx ON public.run USING btree (table_id, kind, id);
CREATE INDEX scheduled_tasks_execution_time_idx ON public.scheduled_tasks USING btree (execution_time);
CREATE INDEX scheduled_tasks_last_heartbeat_idx ON public.scheduled_tasks USING btree (last_heartbeat);
CREATE INDEX snapshot_segment_table_id_id_idx ON public.snapshot_segment USING btree (table_id, id);
CREATE INDEX spring_session_by_expiry ON public.spring_session USING btree (expiry_time);
ALTER TABLE ONLY public.demo_example
    ADD CONSTRAINT demo_example_table_id_fkey FOREIGN KEY (table_id) REFERENCES public.replicated_table(id) ON DELETE SET NULL;
ALTER TABLE ONLY public.flush
    ADD CONSTRAINT flush_run_id_fkey FOREIGN KEY (run_id) REFERENCES public.run(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.idempotency_key
    ADD CONSTRAINT idempotency_key_table_id_fkey FOREIGN KEY (table_id) REFERENCES public.inbox(table_id) ON DELETE CASCADE;
ALTER TABLE ONLY public.inbox
    ADD CONSTRAINT inbox_table_id_fkey FOREIGN KEY (table_id) REFERENCES public.replicated_table(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.job
    ADD CONSTRAINT job_run_id_fkey FOREIGN KEY (run_id) REFERENCES public.run(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.kafka_subscription
    ADD CONSTRAINT kafka_subscription_table_id_fkey FOREIGN KEY (table_id) REFERENCES public.replicated_table(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.ledger
    ADD CONSTRAINT ledger_table_id_fkey FOREIGN KEY (table_id) REFERENCES public.replicated_table(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.operation
    ADD CONSTRAINT operation_run_id_fkey FOREIGN KEY (run_id) REFERENCES public.run(id) ON DELETE SET NULL;
ALTER TABLE ONLY public.operation_scratch
    ADD CONSTRAINT operation_scratch_operation_id_fkey FOREIGN KEY (operation_id) REFERENCES public.operation(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.operation_step
    ADD CONSTRAINT operation_step_operation_id_fkey FOREIGN KEY (operation_id) REFERENCES public.operation(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.operation
    ADD CONSTRAINT operation_table_id_fkey FOREIGN KEY (table_id) REFERENCES public.replicated_table(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.partition_sizes
    ADD CONSTRAINT partition_sizes_table_id_fkey FOREIGN KEY (table_id) REFERENCES public.replicated_table(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.pending_column
    ADD CONSTRAINT pending_column_table_id_fkey FOREIGN KEY (table_id) REFERENCES public.inbox(table_id) ON DELETE CASCADE;
ALTER TABLE ONLY public.postgres_feed
    ADD CONSTRAINT postgres_feed_table_id_fkey FOREIGN KEY (table_id) REFERENCES public.replicated_table(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.postgres_slot
    ADD CONSTRAINT postgres_slot_source_name_fkey FOREIGN KEY (source_name) REFERENCES public.source(name) ON DELETE CASCADE;
ALTER TABLE ONLY public.quarantined_change
    ADD CONSTRAINT quarantined_change_table_id_fkey FOREIGN KEY (table_id) REFERENCES public.inbox(table_id) ON DELETE CASCADE;
ALTER TABLE ONLY public.replicated_table
    ADD CONSTRAINT replicated_table_destination_fkey FOREIGN KEY (destination) REFERENCES public.destination(name);
ALTER TABLE ONLY public.replicated_table
    ADD CONSTRAINT replicated_table_source_name_fkey FOREIGN KEY (source_name) REFERENCES public.source(name);
ALTER TABLE ONLY public.run
    ADD CONSTRAINT run_table_id_fkey FOREIGN KEY (table_id) REFERENCES public.replicated_table(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.scan_share
    ADD CONSTRAINT scan_share_table_id_fkey FOREIGN KEY (table_id) REFERENCES public.replicated_table(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.segment
    ADD CONSTRAINT segment_table_id_fkey FOREIGN KEY (table_id) REFERENCES public.inbox(table_id) ON DELETE CASCADE;
ALTER TABLE ONLY public.snapshot_segment
    ADD CONSTRAINT snapshot_segment_table_id_fkey FOREIGN KEY (table_id) REFERENCES public.replicated_table(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.source_position
    ADD CONSTRAINT source_position_table_id_fkey FOREIGN KEY (table_id) REFERENCES public.replicated_table(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.source_state
    ADD CONSTRAINT source_state_source_name_fkey FOREIGN KEY (source_name) REFERENCES public.source(name) ON DELETE CASCADE;
ALTER TABLE ONLY public.spring_session_attributes
    ADD CONSTRAINT spring_session_attributes_session_primary_id_fkey FOREIGN KEY (session_primary_id) REFERENCES public.spring_session(primary_id) ON DELETE CASCADE;
ALTER TABLE ONLY public.table_alert
    ADD CONSTRAINT table_alert_table_id_fkey FOREIGN KEY (table_id) REFERENCES public.replicated_table(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.table_revision
    ADD CONSTRAINT table_revision_table_id_fkey FOREIGN KEY (table_id) REFERENCES public.replicated_table(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.table_state
    ADD CONSTRAINT table_state_table_id_fkey FOREIGN KEY (table_id) REFERENCES public.replicated_table(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.unchecked_adoption
    ADD CONSTRAINT unchecked_adoption_table_id_fkey FOREIGN KEY (table_id) REFERENCES public.replicated_table(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.unfit_row
    ADD CONSTRAINT unfit_row_operation_id_fkey FOREIGN KEY (operation_id) REFERENCES public.operation(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.verification_schedule
    ADD CONSTRAINT verification_schedule_table_id_fkey FOREIGN KEY (table_id) REFERENCES public.replicated_table(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.waste_survey
    ADD CONSTRAINT waste_survey_destination_fkey FOREIGN KEY (destination) REFERENCES public.destination(name) ON DELETE CASCADE;
