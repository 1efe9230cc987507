-- This reads all responses once, for an index that starts empty.
LOCK TABLE courses, responses, exercises;

ALTER TABLE courses
ADD scale_origin double precision NOT NULL DEFAULT 0,
ADD scale_unit double precision NOT NULL DEFAULT 1,
-- Both are NULL if there are no levels. A lowest level without a cut score has minus infinity.
ADD level_names text [],
ADD cut_scores double precision [],
-- 0 if exposure is neither capped nor counted.
ADD max_exposure double precision NOT NULL DEFAULT 0;

-- An anchor's discrimination, its guessing, and then its difficulty or its steps.
ALTER TABLE exercises ADD irt_parameters double precision [];

ALTER TABLE responses ADD choice text;

CREATE INDEX responses_with_choice ON responses (course_key, exercise_id) WHERE choice IS NOT NULL;

-- For how many adaptive tests each exercise was selected. The row of the empty id counts all tests.
CREATE TABLE exposures (
    course_key bigint NOT NULL REFERENCES courses ON DELETE CASCADE,
    exercise_id text COLLATE "C" NOT NULL,
    test_count bigint NOT NULL,
    PRIMARY KEY (course_key, exercise_id)
);
