-- This builds two indexes on responses, and calls that use the database wait until it ends. It
-- locks the table of courses before that of responses, in the same order as reads and writes.

ALTER TABLE courses
-- Encrypts a response's arrival into its id, since arrivals show how much other courses write.
ADD response_id_key uuid NOT NULL DEFAULT gen_random_uuid(),
-- The responses of stamp 0 count as written at this watermark.
ADD unstamped_watermark bigint NOT NULL DEFAULT 0;

UPDATE courses SET unstamped_watermark = watermark;

-- The stamp names the write that last changed the response. It comes from response_arrivals, so it
-- is above the arrival only after a correction. A watermark cannot serve, because a write learns
-- its watermark after it has stored its rows.
ALTER TABLE responses
ADD stamp bigint NOT NULL DEFAULT 0;

-- The sequence starts at 0, which no write may have as its stamp.
SELECT nextval('response_arrivals');

CREATE INDEX responses_by_stamp ON responses (course_key, stamp, arrival);

CREATE INDEX responses_by_time ON responses (course_key, answered_at, arrival);

-- Like responses, the next two tables have no foreign key.
CREATE TABLE response_writes (
    course_key bigint NOT NULL,
    watermark bigint NOT NULL,
    stamp bigint NOT NULL,
    PRIMARY KEY (course_key, watermark)
);

-- All that is left of a deleted response, so that copies can delete it too.
CREATE TABLE erased_responses (
    course_key bigint NOT NULL,
    stamp bigint NOT NULL,
    arrival bigint NOT NULL,
    PRIMARY KEY (course_key, stamp, arrival)
);

CREATE TABLE prerequisites (
    course_key bigint NOT NULL REFERENCES courses ON DELETE CASCADE,
    concept_id text COLLATE "C" NOT NULL,
    prerequisite_id text COLLATE "C" NOT NULL,
    PRIMARY KEY (course_key, concept_id, prerequisite_id)
);

CREATE TABLE student_groups (
    course_key bigint NOT NULL REFERENCES courses ON DELETE CASCADE,
    group_id text COLLATE "C" NOT NULL,
    display_name text NOT NULL,
    PRIMARY KEY (course_key, group_id)
);

CREATE TABLE group_members (
    course_key bigint NOT NULL,
    group_id text COLLATE "C" NOT NULL,
    student_id text COLLATE "C" NOT NULL,
    PRIMARY KEY (course_key, group_id, student_id),
    FOREIGN KEY (course_key, group_id) REFERENCES student_groups ON DELETE CASCADE
);

CREATE INDEX group_members_by_student ON group_members (course_key, student_id);

-- By concept, over the snapshots that have answers on it: their number, their mean proficiency and
-- their sum of squares around that. They are empty for the models of earlier releases.
ALTER TABLE models
ADD norm_counts bigint [] NOT NULL DEFAULT '{}',
ADD norm_means double precision [] NOT NULL DEFAULT '{}',
ADD norm_squares double precision [] NOT NULL DEFAULT '{}';
