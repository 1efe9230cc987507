-- This lets Citus keep each course's rows on one node, where nothing is unique across courses.
LOCK TABLE courses, responses, erased_responses;

CREATE SEQUENCE course_numbers;

SELECT setval('course_numbers', nextval(pg_get_serial_sequence('courses', 'course_key')), false);

-- On Citus, this table stays on the coordinator.
CREATE TABLE course_keys (
    course_id text COLLATE "C" PRIMARY KEY,
    course_key bigint NOT NULL UNIQUE
);

INSERT INTO course_keys SELECT
    course_id,
    course_key
FROM courses;

ALTER TABLE courses
ALTER course_key DROP IDENTITY,
DROP CONSTRAINT courses_course_id_key,
-- A value of response_arrivals that is not above this has been given out before.
ADD last_stamp bigint NOT NULL DEFAULT 0;

-- Arrivals are less than one step of the sequence above their stamp. Only those of stamp 0 are not,
-- and the last entry of the index has the highest of them.
DO $$
BEGIN
    UPDATE courses SET last_stamp = coalesce(greatest(
        (SELECT greatest(stamp, arrival) FROM responses WHERE course_key = courses.course_key
         ORDER BY stamp DESC, arrival DESC LIMIT 1),
        (SELECT max(stamp) FROM erased_responses WHERE course_key = courses.course_key)), 0);
END
$$;

-- Citus moves no course while a transaction that has written to it is open, but it does not wait
-- for one that has only taken locks. This write changes nothing.
CREATE FUNCTION pin_course(own_key bigint) RETURNS void
LANGUAGE plpgsql VOLATILE
AS $$
BEGIN
    UPDATE courses SET seed = seed WHERE course_key = own_key AND watermark < 0;
END
$$;

-- This and the next return the course's key, or NULL.
CREATE FUNCTION pin_course_by_id(text) RETURNS bigint
LANGUAGE plpgsql VOLATILE
AS $$
DECLARE
    own_key bigint := (SELECT course_key FROM course_keys WHERE course_id = $1);
BEGIN
    IF own_key IS NOT NULL THEN PERFORM pin_course(own_key); END IF;
    RETURN own_key;
END
$$;

-- The lock is taken on the node that has the course's rows.
CREATE OR REPLACE FUNCTION hold_course(text) RETURNS bigint
LANGUAGE plpgsql VOLATILE
AS $$
DECLARE
    own_key bigint := pin_course_by_id($1);
BEGIN
    IF own_key IS NULL THEN RETURN NULL; END IF;
    PERFORM pg_advisory_xact_lock_shared(course_lock(course_id)) FROM courses
    WHERE course_key = own_key;
    RETURN own_key;
END
$$;

-- A write of responses calls this once it has the course's row, if others have written since it
-- looked for copies. It fails if they erased anything, or may have stored one of its answers under
-- the other kind of id. Being volatile, it sees their commits.
CREATE FUNCTION check_not_overtaken(
    own_key bigint, seen_watermark bigint, seen_erasures bigint, own_stamps int8range
) RETURNS void
LANGUAGE plpgsql VOLATILE
AS $$
BEGIN
    PERFORM FROM courses WHERE course_key = own_key AND (erasure_count <> seen_erasures OR EXISTS (
        (SELECT student_id, exercise_id, date_trunc('day', answered_at, 'UTC'),
                is_derived_id(event_id)
         FROM responses
         WHERE course_key = own_key AND stamp >= lower(own_stamps) AND stamp < upper(own_stamps)
           AND is_time_given
         ORDER BY stamp)
        INTERSECT
        SELECT theirs.* FROM response_writes writes, LATERAL (
            SELECT student_id, exercise_id, date_trunc('day', answered_at, 'UTC'),
                   NOT is_derived_id(event_id)
            FROM responses
            WHERE course_key = own_key AND stamp = writes.stamp ORDER BY arrival) theirs
        WHERE course_key = own_key AND writes.watermark > seen_watermark
          AND NOT stamp <@ own_stamps));
    IF FOUND THEN RAISE 'another write came first' USING ERRCODE = 'CG001'; END IF;
END
$$;

-- Stores those responses of some batches that are plainly new. `starts` has the place at which each
-- response's batch starts. It returns the watermark before the write and then the stored places,
-- or an empty array if the write needs more care, or NULL if there is no such course.
--
-- Batches that share event ids wait for each other, and inserting in one order keeps that from
-- becoming a deadlock. The course is locked last, so that its writers run concurrently until they
-- commit. The subqueries hide the arrays' lengths, so that Postgres can reuse one plan.
CREATE FUNCTION insert_responses(
    own_key bigint, own_id text, base bigint, student_ids text [], exercise_ids text [],
    scores float8 [], max_scores float8 [], times timestamptz [], event_ids text [],
    revisions bigint [], are_live int [], starts int [], all_details bytea [], choices text []
) RETURNS bigint []
LANGUAGE plpgsql VOLATILE
AS $$
DECLARE
    course record;
    stored record;
    places bigint [] := '{}';
    stamps bigint [] := '{}';
    watermark_before bigint;
BEGIN
    SELECT watermark, erasure_count, response_id_key,
           written_run = postgres_run() AND last_stamp < base AS is_ready,
           pg_advisory_xact_lock_shared(course_lock(course_id))
    INTO course FROM courses WHERE course_key = own_key AND course_id = own_id;
    IF NOT FOUND THEN RETURN NULL; END IF;
    IF NOT course.is_ready THEN RETURN places; END IF;

    FOR stored IN
        INSERT INTO responses (course_key, student_id, exercise_id, score, max_score, answered_at,
                               is_time_given, is_time_assumed, event_id, revision, arrival, stamp,
                               details, choice)
        SELECT own_key, student_id, exercise_id, score, max_score, coalesce(occurred_at, now()),
               occurred_at IS NOT NULL OR is_live, occurred_at IS NULL AND is_live, event_id,
               revision, base + place, base + start, details, choice
        FROM unnest((SELECT student_ids), (SELECT exercise_ids), (SELECT scores),
                    (SELECT max_scores), (SELECT times), (SELECT event_ids), (SELECT revisions),
                    (SELECT are_live::bool[]), (SELECT starts), (SELECT all_details),
                    (SELECT choices))
             WITH ORDINALITY AS sent (student_id, exercise_id, score, max_score, occurred_at,
                                      event_id, revision, is_live, start, details, choice, place)
        WHERE (event_id IS NULL OR event_id IS DISTINCT FROM (
                   SELECT alias_id FROM responses
                   WHERE course_key = own_key AND alias_id >= sent.event_id
                   ORDER BY alias_id LIMIT 1))
          AND (occurred_at IS NULL OR (
                   SELECT true FROM responses
                   WHERE course_key = own_key AND student_id = sent.student_id
                     AND answered_at BETWEEN sent.occurred_at - interval '1 minute'
                                         AND sent.occurred_at + interval '1 minute'
                     AND exercise_id = sent.exercise_id
                     AND is_derived_id(event_id) <> is_derived_id(sent.event_id)
                   ORDER BY answered_at LIMIT 1) IS NULL)
          AND ((SELECT course.erasure_count = 0) OR (
                   SELECT true FROM unnest(erasure_digests(
                       course.response_id_key, event_id, student_id, exercise_id, occurred_at)) own
                   WHERE (SELECT true FROM erased_events
                          WHERE course_key = own_key AND digest = own)
                   LIMIT 1) IS NULL)
        ORDER BY event_id COLLATE "C", place
        ON CONFLICT (course_key, event_id) WHERE event_id IS NOT NULL DO NOTHING
        RETURNING arrival, stamp
    LOOP
        places := places || stored.arrival - base;
        IF stored.stamp <> ALL (stamps) THEN stamps := stamps || stored.stamp; END IF;
    END LOOP;
    IF places = '{}' THEN RETURN ARRAY[course.watermark]; END IF;

    UPDATE courses
    SET watermark = watermark + cardinality(stamps), changed_at = statement_timestamp(),
        response_changes = response_changes + cardinality(places),
        response_count = response_count + cardinality(places),
        last_stamp = greatest(last_stamp, base)
    WHERE course_key = own_key RETURNING watermark - cardinality(stamps) INTO watermark_before;
    IF NOT FOUND THEN RAISE 'the course was deleted' USING ERRCODE = 'CG001'; END IF;
    INSERT INTO response_writes (course_key, watermark, stamp)
    SELECT own_key, watermark_before + row_number() OVER (ORDER BY stamp), stamp
    FROM unnest((SELECT stamps)) AS stamp;
    IF watermark_before <> course.watermark THEN
        PERFORM check_not_overtaken(own_key, course.watermark, course.erasure_count,
                                    int8range(base, base + cardinality(starts)));
    END IF;
    RETURN watermark_before || places;
END
$$;

-- On Citus this runs on the coordinator, which has the sequence, and the function above runs on the
-- course's node. The pin also tells Citus that the transaction writes, so that it reports a commit
-- that fails.
CREATE FUNCTION record_responses(
    bigint, text, text [], text [], float8 [], float8 [], timestamptz [], text [], bigint [],
    int [], int [], bytea [], text []
) RETURNS bigint []
LANGUAGE plpgsql VOLATILE
AS $$
DECLARE
    base bigint;
    outcome bigint [];
BEGIN
    PERFORM pin_course($1);
    base := nextval('response_arrivals');
    SELECT * INTO outcome
    FROM insert_responses($1, $2, base, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13);
    RETURN outcome;
END
$$;
