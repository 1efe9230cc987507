-- Ids are compared as bytes (COLLATE "C"), so their order is the same in SQL, in C++ and on every
-- server. The two large tables have no foreign keys, which would cost a lookup for each row.

CREATE FUNCTION unix_micros(timestamptz) RETURNS bigint
LANGUAGE sql IMMUTABLE PARALLEL SAFE
AS 'SELECT (extract(EPOCH FROM $1) * 1000000)::bigint';

CREATE TABLE courses (
    course_key bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    course_id text COLLATE "C" NOT NULL UNIQUE,
    created_at timestamptz NOT NULL DEFAULT now(),

    mastery_threshold double precision NOT NULL,
    retrain_automatically boolean NOT NULL,
    min_new_responses bigint NOT NULL,
    debounce_micros bigint NOT NULL,
    seed bigint NOT NULL,

    watermark bigint NOT NULL DEFAULT 0,
    changed_at timestamptz NOT NULL DEFAULT now(),
    response_count bigint NOT NULL DEFAULT 0,
    -- Rises with each change to the concepts or labels; 0 until there are concepts.
    catalog_revision bigint NOT NULL DEFAULT 0,

    -- The two counters above, when a worker last took a job of this course.
    claimed_response_count bigint NOT NULL DEFAULT 0,
    claimed_catalog_revision bigint NOT NULL DEFAULT 0,
    training_due_since timestamptz,
    last_job_id bigint NOT NULL DEFAULT 0,
    last_model_version bigint NOT NULL DEFAULT 0,
    active_model_version bigint NOT NULL DEFAULT 0
);

CREATE TABLE concepts (
    course_key bigint NOT NULL REFERENCES courses ON DELETE CASCADE,
    concept_id text COLLATE "C" NOT NULL,
    parent_id text COLLATE "C",
    display_name text NOT NULL,
    place integer NOT NULL,
    PRIMARY KEY (course_key, concept_id)
);

CREATE TABLE labels (
    course_key bigint NOT NULL REFERENCES courses ON DELETE CASCADE,
    exercise_id text COLLATE "C" NOT NULL,
    concept_id text COLLATE "C" NOT NULL,
    is_ruled_out boolean NOT NULL,
    PRIMARY KEY (course_key, exercise_id, concept_id)
);

-- A batch takes one value and adds each row's place to it.
CREATE SEQUENCE response_arrivals START 0 MINVALUE 0 INCREMENT 1048576;

CREATE TABLE responses (
    course_key bigint NOT NULL,
    -- The caller's time if is_time_given, and otherwise the time of arrival.
    answered_at timestamptz NOT NULL,
    arrival bigint NOT NULL,
    score double precision NOT NULL,
    max_score double precision NOT NULL,
    is_time_given boolean NOT NULL,
    student_id text COLLATE "C" NOT NULL,
    exercise_id text COLLATE "C" NOT NULL,
    event_id text COLLATE "C",
    -- Covers a live read and training, in the order that they need.
    PRIMARY KEY (course_key, student_id, answered_at, arrival)
    INCLUDE (exercise_id, score, max_score),
    CHECK (score BETWEEN 0 AND max_score AND max_score > 0 AND max_score < 'Infinity')
);

CREATE UNIQUE INDEX responses_by_event ON responses (course_key, event_id)
WHERE event_id IS NOT NULL;

CREATE TABLE jobs (
    course_key bigint NOT NULL REFERENCES courses ON DELETE CASCADE,
    job_id bigint NOT NULL,
    is_automatic boolean NOT NULL,
    state text NOT NULL DEFAULT 'waiting',
    attempt integer NOT NULL DEFAULT 0,
    lease_expires_at timestamptz,
    stage text NOT NULL DEFAULT '',
    progress double precision NOT NULL DEFAULT 0,
    failure text NOT NULL DEFAULT '',
    model_version bigint NOT NULL DEFAULT 0,
    created_at timestamptz NOT NULL DEFAULT now(),
    started_at timestamptz,
    ended_at timestamptz,
    PRIMARY KEY (course_key, job_id),
    CHECK (state IN ('waiting', 'running', 'succeeded', 'failed'))
);

CREATE UNIQUE INDEX jobs_open ON jobs (course_key, state) WHERE state IN ('waiting', 'running');

CREATE TABLE models (
    course_key bigint NOT NULL REFERENCES courses ON DELETE CASCADE,
    model_version bigint NOT NULL,
    job_id bigint NOT NULL,
    watermark bigint NOT NULL,
    student_count bigint NOT NULL,
    exercise_count bigint NOT NULL,
    labelled_exercise_count bigint NOT NULL,
    answer_count bigint NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    -- The concept at each place of a snapshot's arrays.
    concept_ids text [] NOT NULL,
    model_bytes bytea NOT NULL,
    PRIMARY KEY (course_key, model_version)
);

CREATE TABLE snapshots (
    course_key bigint NOT NULL,
    model_version bigint NOT NULL,
    student_id text COLLATE "C" NOT NULL,
    proficiencies real [] NOT NULL,
    lower_ends real [] NOT NULL,
    upper_ends real [] NOT NULL,
    mastery_probabilities real [] NOT NULL,
    answer_counts integer [] NOT NULL,
    PRIMARY KEY (course_key, model_version, student_id)
);
