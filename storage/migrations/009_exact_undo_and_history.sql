-- This builds four indexes on responses, and calls that use the database wait until it ends. It
-- takes its locks first, so that it never waits for one after it has done that work.
LOCK TABLE courses, responses, group_members, student_groups, exercises, concepts, labels,
prerequisites, jobs, models, imports, replaced_rows;

-- Differs whenever Postgres has restarted or is another server, or the tables were restored.
CREATE FUNCTION postgres_run() RETURNS bigint
LANGUAGE sql STABLE PARALLEL SAFE
AS $$
SELECT (extract(EPOCH FROM pg_postmaster_start_time()) * 1000000)::bigint
       + to_regclass('courses')::oid::bigint
$$;

-- Differs only where writes may have been lost. A promoted standby has its new timeline among the
-- facts of its recovery until its first checkpoint.
CREATE FUNCTION postgres_history() RETURNS text
LANGUAGE sql
AS $$
SELECT concat_ws('/', (pg_control_system()).system_identifier, to_regclass('courses')::oid,
                 greatest((pg_control_checkpoint()).timeline_id,
                          (pg_control_recovery()).min_recovery_end_timeline))
$$;

ALTER TABLE courses
-- The two values above, at the course's last write.
ADD written_run bigint NOT NULL DEFAULT 0,
ADD written_history text NOT NULL DEFAULT '',
-- The watermarks that were skipped, because lost writes may have had them.
ADD lost_watermarks int8multirange NOT NULL DEFAULT '{}',
ADD keeps_monthly_models boolean NOT NULL DEFAULT false,
-- Each activation of a model writes its carried masteries anew.
ADD activation_count bigint NOT NULL DEFAULT 0,
ADD claimed_erasure_count bigint NOT NULL DEFAULT 0;

UPDATE courses SET claimed_erasure_count = erasure_count;

-- NULL stands for the default, which spares the tests that name their model.
ALTER TABLE courses ALTER new_exercise_share DROP NOT NULL, ALTER new_exercise_share DROP DEFAULT;

ALTER TABLE models
ADD attempt_policy integer,
-- When a call last asked for the model by its version, to within an hour.
ADD used_at timestamptz,
-- It may rest on any student, since the undo left no ids.
ADD has_undone_responses boolean NOT NULL DEFAULT false,
-- The bytes of such a model are emptied once it no longer serves.
ADD has_erased_student boolean NOT NULL DEFAULT false,
ADD has_new_scale boolean NOT NULL DEFAULT false,
-- Models on one scale have the same number here.
ADD scale_version bigint NOT NULL DEFAULT 0,
ADD notices text [] NOT NULL DEFAULT '{}',
-- A student's snapshot is their newest row of this version or of so many before it.
ADD shared_versions bigint NOT NULL DEFAULT 0,
ADD snapshot_basis text NOT NULL DEFAULT '',
-- Set on the model that the course took over from that course. It has no job.
ADD source_course_id text,
-- How it differs from the model that was active before, unless the first of these is 0.
ADD earlier_model_version bigint NOT NULL DEFAULT 0,
ADD mean_change double precision NOT NULL DEFAULT 0,
ADD max_change double precision NOT NULL DEFAULT 0,
ADD gained_masteries bigint NOT NULL DEFAULT 0,
ADD lost_masteries bigint NOT NULL DEFAULT 0;

ALTER TABLE jobs
ADD sets_new_scale boolean NOT NULL DEFAULT false;

UPDATE models SET attempt_policy = courses.attempt_policy
FROM courses WHERE courses.course_key = models.course_key;

ALTER TABLE models ALTER attempt_policy SET NOT NULL;

ALTER TABLE responses
ALTER stamp DROP DEFAULT,
-- All optional fields, as validation/packed_fields.h writes them. Unlike a NULL, an empty value
-- fits into the padding of the primary key's entries.
ADD details bytea NOT NULL DEFAULT '',
-- The second event id of an answer that came both with a platform's id and without one.
ADD alias_id text,
-- The time counts as given, but is that of the arrival of a live answer.
ADD is_time_assumed boolean NOT NULL DEFAULT false;

-- Statistics describe the courses that were there at the last analysis. For any other they say that
-- it has no rows, and then every index looks as good as the right one. The keys of the tables with
-- a choice of indexes therefore have none. Setting a column's type, even to the same, drops them.
-- The new column of ids gets its collation here too.
DROP INDEX responses_by_time;

DO $$
DECLARE
    statement text;
BEGIN
    FOR statement IN
        SELECT format('ALTER TABLE %I %s', relation, string_agg(
            format('ALTER %1$I TYPE %2$s, ALTER %1$I SET STATISTICS 0', attname,
                   replace(format_type(atttypid, NULL), 'text', 'text COLLATE "C"')), ', '))
        FROM (VALUES ('responses', '{alias_id}'::name[]),
                     ('responses', '{course_key,student_id,event_id,answered_at,stamp}'),
                     ('group_members', '{course_key,group_id,student_id}'),
                     ('jobs', '{course_key}')) AS keys (relation, columns)
        JOIN pg_attribute ON attrelid = relation::regclass AND attname = ANY (columns)
        GROUP BY relation, columns
    LOOP
        BEGIN
            EXECUTE statement;
        EXCEPTION WHEN feature_not_supported THEN
            -- Somebody's view reads these columns, and must not keep the server from starting.
            RAISE WARNING '%', SQLERRM;
        END;
    END LOOP;
END
$$;

-- Live reads and training read only this index. With the details in it, no new field changes it.
ALTER TABLE responses
DROP CONSTRAINT responses_pkey,
ADD PRIMARY KEY (course_key, student_id, answered_at, arrival)
INCLUDE (exercise_id, score, max_score, is_time_given, details);

-- Every row meets the condition. It keeps the index from all queries but the one that states it.
CREATE INDEX responses_by_time ON responses (course_key, answered_at, arrival) WHERE max_score > 0;

DROP INDEX exercises_by_embedding_size;

CREATE INDEX exercises_by_embedding_size ON exercises (course_key, octet_length(embedding))
WHERE embedding IS NOT NULL;

CREATE UNIQUE INDEX responses_by_alias ON responses (course_key, alias_id)
WHERE alias_id IS NOT NULL;

CREATE FUNCTION is_derived_id(text) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE
AS $$SELECT coalesce(starts_with($1, '~') AND octet_length($1) = 23, false)$$;

-- Keyed hashes by which an erased response is known if it is sent again: one of its event id, and
-- one of its student, exercise and time. Each is NULL if its id or time is.
CREATE FUNCTION erasure_digests(uuid, text, text, text, timestamptz) RETURNS bytea []
LANGUAGE sql STABLE PARALLEL SAFE
AS $$
SELECT ARRAY[substr(sha256(uuid_send($1) || textsend('e' || $2)), 1, 16),
             substr(sha256(uuid_send($1) || textsend('t' || length($3)::text || ' ' || $3 || $4)
                           || timestamptz_send($5)), 1, 16)]
$$;

-- Like responses, the next three tables have no foreign key.
CREATE TABLE erased_events (
    course_key bigint NOT NULL,
    digest bytea NOT NULL,
    erased_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (course_key, digest)
);

-- What senders said about a response that has been corrected, so that an undo can choose again
-- among the others.
CREATE TABLE response_versions (
    course_key bigint NOT NULL,
    arrival bigint NOT NULL,
    revision bigint NOT NULL,
    has_own_time boolean NOT NULL,
    -- The imports that sent it and have not been undone. 0 stands for all other callers.
    sender_ids integer [] NOT NULL,
    -- The rest is as its first sender gave it, in the write of this stamp.
    stamp bigint NOT NULL,
    score double precision,
    max_score double precision NOT NULL,
    -- NULL if that sender said nothing about the time.
    answered_at timestamptz,
    is_time_assumed boolean NOT NULL,
    PRIMARY KEY (course_key, arrival, revision, has_own_time)
);

-- The responses of other imports that one batch of an import sent again.
CREATE TABLE import_repeats (
    course_key bigint NOT NULL,
    import_id integer NOT NULL,
    stamp bigint NOT NULL,
    arrivals int8multirange NOT NULL,
    -- Whether any of them may have neither an event id nor a time of day.
    has_undated boolean NOT NULL,
    -- Those of other imports at whose student, exercise and time the batch has a new response.
    possible_regrades bigint [] NOT NULL,
    PRIMARY KEY (course_key, import_id, stamp)
);

-- How well each model forecast the answers after its training. Version 0 is the untrained model.
CREATE TABLE live_accuracy (
    course_key bigint NOT NULL REFERENCES courses ON DELETE CASCADE,
    model_version bigint NOT NULL,
    watermark bigint NOT NULL,
    answer_count bigint NOT NULL,
    log_loss double precision NOT NULL,
    constant_log_loss double precision NOT NULL,
    calibration_error double precision NOT NULL,
    PRIMARY KEY (course_key, model_version)
);

-- A new course with the id of a deleted one goes on from its watermark, so that copies notice.
CREATE TABLE deleted_courses (
    id_hash bigint PRIMARY KEY,
    watermark bigint NOT NULL
);

-- Each row is a change that an import made to one item of the catalogue, and later ones have higher
-- places. A part is a table, a column of exercises, or 'record' for the creation of a record.
CREATE TABLE replaced_values (
    course_key bigint NOT NULL REFERENCES courses ON DELETE CASCADE,
    part text COLLATE "C" NOT NULL,
    -- The exercise, or empty for the tree and the prerequisites.
    item_id text COLLATE "C" NOT NULL,
    place integer NOT NULL,
    import_id integer NOT NULL,
    -- The imports that sent the new value and have not been undone.
    sender_ids integer [] NOT NULL,
    earlier jsonb NOT NULL,
    PRIMARY KEY (course_key, part, item_id, place)
);

-- The copies of whole tables become such rows, where the catalogue is as their import left it.
DO $$
DECLARE
    copied record;
BEGIN
    FOR copied IN
        SELECT course_key, import_id, unnest(copied_tables) AS name
        FROM imports JOIN courses USING (course_key)
        WHERE undone_at IS NULL AND revision_after = catalog_revision
          AND revision_after > revision_before
    LOOP
        EXECUTE format($insert$
            WITH items AS (
                SELECT coalesce(row_values ->> 'exercise_id', '') AS id,
                       coalesce(jsonb_agg(row_values) FILTER (WHERE is_earlier), '[]') AS earlier,
                       coalesce(jsonb_agg(row_values) FILTER (WHERE NOT is_earlier), '[]') AS later
                FROM (SELECT row_values, true AS is_earlier FROM replaced_rows
                      WHERE course_key = $1 AND import_id = $2 AND table_name = $3
                      UNION ALL
                      SELECT to_jsonb(present), false FROM %I present WHERE course_key = $1) AS rows
                GROUP BY 1)
            INSERT INTO replaced_values
            SELECT $1, part, id, 1, $2, ARRAY[$2], value FROM items, LATERAL (
                SELECT $3, earlier
                WHERE $3 <> 'exercises' AND NOT (earlier @> later AND later @> earlier)
                UNION ALL
                SELECT 'record', earlier WHERE $3 = 'exercises' AND earlier = '[]'
                UNION ALL
                SELECT key, coalesce(earlier -> 0 -> key, value)
                FROM jsonb_each('{"is_retired": false, "choices": 0, "expected_score": null,
                                  "exercise_text": "", "url": "", "embedding": null}')
                WHERE $3 = 'exercises' AND coalesce(earlier -> 0 -> key, value) <> later -> 0 -> key
            ) AS changes (part, value)$insert$, copied.name)
        USING copied.course_key, copied.import_id, copied.name;
    END LOOP;
END
$$;

ALTER TABLE imports
-- The number of Overlap in import.proto.
ADD overlap integer NOT NULL DEFAULT 0,
-- How many changes it made to the catalogue.
ADD change_count bigint NOT NULL DEFAULT 0;

UPDATE imports SET change_count = 1
WHERE revision_after IS DISTINCT FROM revision_before AND cardinality(copied_tables) > 0;

DROP TABLE replaced_rows;

ALTER TABLE imports DROP copied_tables, DROP revision_before, DROP revision_after;

-- Fills in what earlier schemas left out of a course.
DO $$
DECLARE
    course record;
BEGIN
    FOR course IN SELECT course_key AS key, active_model_version, unstamped_watermark FROM courses
    LOOP
        -- A model that did not note what it saw may have seen every stored response, and any
        -- student who has been erased. No course has the erasure count -1.
        UPDATE models
        SET erasure_count = -1,
            last_arrival = (SELECT coalesce(max(arrival), -1) FROM responses
                            WHERE course_key = course.key)
        WHERE course_key = course.key AND last_arrival IS NULL;

        -- Only the active model gets norms, since those of all models could take hours.
        UPDATE models SET (norm_counts, norm_means, norm_squares) = (
            SELECT coalesce(array_agg(students ORDER BY node), '{}'),
                   coalesce(array_agg(coalesce(mean, 0) ORDER BY node), '{}'),
                   coalesce(array_agg(coalesce(variance * students, 0) ORDER BY node), '{}')
            FROM (SELECT node, count(*) FILTER (WHERE answers > 0),
                         avg(proficiency) FILTER (WHERE answers > 0),
                         var_pop(proficiency) FILTER (WHERE answers > 0)
                  FROM snapshots, unnest(proficiencies, answer_counts)
                                  WITH ORDINALITY AS cell (proficiency, answers, node)
                  WHERE (course_key, model_version) = (course.key, course.active_model_version)
                  GROUP BY node) AS norms (node, students, mean, variance))
        WHERE (course_key, model_version) = (course.key, course.active_model_version)
          AND norm_counts = '{}';

        -- A model of format 1 is served in an approximate form, so its course is trained again.
        WITH queued AS (
            UPDATE courses SET last_job_id = last_job_id + 1
            WHERE course_key = course.key
              AND NOT EXISTS (SELECT FROM jobs WHERE course_key = course.key AND state = 'waiting')
              AND 'COGDMODL' || decode('01000000', 'hex') = (
                  SELECT substr(model_bytes, 1, 12) FROM models
                  WHERE (course_key, model_version) = (course.key, course.active_model_version))
            RETURNING last_job_id)
        INSERT INTO jobs (course_key, job_id, is_automatic)
        SELECT course.key, last_job_id, true FROM queued;

        -- The responses of stamp 0 become one ordinary write. It takes the first watermark that no
        -- other write has, from the one at which they were listed. No write has watermark 0.
        INSERT INTO response_writes (course_key, watermark, stamp)
        SELECT course.key,
               lower(int8multirange(int8range(greatest(course.unstamped_watermark, 1), NULL))
                     - coalesce(range_agg(int8range(watermark, watermark + 1)), '{}')), 0
        FROM response_writes WHERE course_key = course.key
        HAVING EXISTS (SELECT FROM responses WHERE course_key = course.key AND stamp = 0);
    END LOOP;
END
$$;

ALTER TABLE courses DROP unstamped_watermark;

ALTER TABLE models ALTER last_arrival SET NOT NULL, ALTER erasure_count SET NOT NULL;

-- How far a course's recorded masteries have followed it, and the numbers of its events.
CREATE TABLE feeds (
    course_key bigint PRIMARY KEY REFERENCES courses ON DELETE CASCADE,
    -- The course's values when stale_students was last filled.
    watermark bigint NOT NULL DEFAULT 0,
    response_changes bigint NOT NULL DEFAULT 0,
    model_version bigint NOT NULL DEFAULT -1,
    catalog_revision bigint NOT NULL DEFAULT 0,
    mastery_threshold double precision NOT NULL DEFAULT 0,
    -- Grows with each correction or deletion of responses. -1 asks for what such a change does.
    rewrites bigint NOT NULL DEFAULT 0,
    has_stale_flags boolean NOT NULL DEFAULT false,
    -- When there is work even if the course does not change.
    work_at timestamptz,
    -- Only the server that took the latest turn may record. Others wait for its lease.
    turn bigint NOT NULL DEFAULT 0,
    leased_until timestamptz NOT NULL DEFAULT '-infinity',
    last_event bigint NOT NULL DEFAULT 0,
    last_expired_event bigint NOT NULL DEFAULT 0,
    -- As for the course's watermarks.
    written_history text NOT NULL DEFAULT '',
    lost_events int8multirange NOT NULL DEFAULT '{}'
);

CREATE TABLE flagged_exercises (
    course_key bigint NOT NULL REFERENCES courses ON DELETE CASCADE,
    exercise_id text COLLATE "C" NOT NULL,
    -- The number of ExerciseFlag in check.proto.
    flag integer NOT NULL,
    PRIMARY KEY (course_key, exercise_id, flag)
);

-- Like responses, the next four tables have no foreign key.
CREATE TABLE stale_students (
    course_key bigint NOT NULL,
    student_id text COLLATE "C" NOT NULL,
    -- The number of Staleness in storage/feed/following.h, which is also the order of urgency.
    cause integer NOT NULL,
    -- The student's masteries reflect the writes up to this one.
    watermark bigint NOT NULL,
    PRIMARY KEY (course_key, student_id)
);

CREATE INDEX stale_students_in_order ON stale_students (course_key, cause, watermark)
WHERE cause > 0;

CREATE TABLE masteries (
    course_key bigint NOT NULL,
    student_id text COLLATE "C" NOT NULL,
    concept_id text COLLATE "C" NOT NULL,
    is_held boolean NOT NULL,
    gained_at timestamptz NOT NULL,
    due_at timestamptz,
    earliest_due_at timestamptz,
    latest_due_at timestamptz,
    PRIMARY KEY (course_key, student_id, concept_id)
);

CREATE INDEX masteries_by_due_time
ON masteries (course_key, is_held, due_at, student_id, concept_id)
WHERE due_at IS NOT NULL;

CREATE TABLE events (
    course_key bigint NOT NULL,
    event_number bigint NOT NULL,
    -- The numbers of these three are those of feed.proto and check.proto.
    kind integer NOT NULL,
    cause integer NOT NULL,
    flag integer NOT NULL,
    occurred_at timestamptz NOT NULL,
    created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    model_version bigint NOT NULL,
    student_id text COLLATE "C",
    concept_id text COLLATE "C",
    exercise_id text COLLATE "C",
    PRIMARY KEY (course_key, event_number)
);

CREATE INDEX events_by_student ON events (course_key, student_id) WHERE student_id IS NOT NULL;

-- The masteries that a student had when a model took over, which that model honours.
CREATE TABLE carried_masteries (
    course_key bigint NOT NULL,
    model_version bigint NOT NULL,
    student_id text COLLATE "C" NOT NULL,
    -- They count only under this threshold.
    mastery_threshold double precision NOT NULL,
    -- By record, as in storage/feed/carried_masteries.h. Times are in microseconds since 1970.
    concept_ids text [] NOT NULL,
    gain_times bigint [] NOT NULL,
    last_answer_times bigint [] NOT NULL,
    answer_counts integer [] NOT NULL,
    fade_times bigint [] NOT NULL,
    checksum_counts integer [] NOT NULL,
    checksums integer [] NOT NULL,
    PRIMARY KEY (course_key, model_version, student_id)
);

ALTER TABLE stale_students ALTER course_key SET STATISTICS 0;
ALTER TABLE masteries ALTER course_key SET STATISTICS 0;
ALTER TABLE events ALTER course_key SET STATISTICS 0;
ALTER TABLE carried_masteries ALTER course_key SET STATISTICS 0,
ALTER model_version SET STATISTICS 0;

-- The sentence encoders that have read a course, by the hash of their files, each with its tuning.
CREATE TABLE course_encoders (
    course_key bigint NOT NULL REFERENCES courses ON DELETE CASCADE,
    encoder bigint NOT NULL,
    used_at timestamptz NOT NULL DEFAULT now(),
    -- These three are as in model/course/encodings.h.
    adapter bytea,
    taught_texts bigint [] NOT NULL,
    label_hashes bigint [] NOT NULL,
    PRIMARY KEY (course_key, encoder)
);

CREATE TABLE text_embeddings (
    course_key bigint NOT NULL,
    encoder bigint NOT NULL,
    text_hash bigint NOT NULL,
    embedding bytea NOT NULL,
    PRIMARY KEY (course_key, encoder, text_hash),
    FOREIGN KEY (course_key, encoder) REFERENCES course_encoders ON DELETE CASCADE
);
