-- No statement here rewrites or scans a large table.

ALTER TABLE courses RENAME claimed_response_count TO claimed_response_changes;

ALTER TABLE courses
-- 1 is the first attempt, 2 the latest and 3 the best.
ADD attempt_policy integer NOT NULL DEFAULT 1 CHECK (attempt_policy BETWEEN 1 AND 3),
-- 0 keeps all.
ADD kept_models integer NOT NULL DEFAULT 0,
ADD kept_models_with_snapshots integer NOT NULL DEFAULT 0,
ADD is_model_pinned boolean NOT NULL DEFAULT false,
-- How many responses were ever stored, regraded, voided or erased.
ADD response_changes bigint NOT NULL DEFAULT 0,
-- A job may publish only if this is as it was when the job read its data.
ADD erasure_count bigint NOT NULL DEFAULT 0;

UPDATE courses SET response_changes = response_count;

-- A voided response has no score.
ALTER TABLE responses
ALTER score DROP NOT NULL,
ADD revision bigint NOT NULL DEFAULT 0;

ALTER TABLE jobs
DROP CONSTRAINT jobs_state_check,
ADD CHECK (state IN ('waiting', 'running', 'succeeded', 'failed', 'cancelled', 'rejected'));

ALTER TABLE models
ADD response_changes bigint NOT NULL DEFAULT 0,
ADD rejection text NOT NULL DEFAULT '',
ADD has_snapshots boolean NOT NULL DEFAULT true,
-- The losses mean nothing without held-out answers.
ADD held_out_answers bigint NOT NULL DEFAULT 0,
ADD log_loss double precision NOT NULL DEFAULT 0,
ADD irt_log_loss double precision NOT NULL DEFAULT 0;

UPDATE models SET response_changes = courses.claimed_response_changes
FROM courses WHERE courses.course_key = models.course_key;

CREATE TABLE tokens (
    token_id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    secret_hash text NOT NULL UNIQUE,
    token_name text NOT NULL,
    token_role text NOT NULL CHECK (token_role IN ('read', 'write', 'admin')),
    -- NULL stands for every course.
    course_ids text [],
    created_at timestamptz NOT NULL DEFAULT now(),
    revoked_at timestamptz
);
