-- This rebuilds the primary key of responses, and calls that use the database wait until it ends.
-- It locks the table of courses before that of responses, in the same order as reads and writes.

ALTER TABLE courses
DROP CONSTRAINT courses_attempt_policy_check,
-- 4 is all attempts.
ADD CHECK (attempt_policy BETWEEN 1 AND 4);

-- A live read and training now need is_time_given too, and must still read only the index.
ALTER TABLE responses
DROP CONSTRAINT responses_pkey,
ADD PRIMARY KEY (course_key, student_id, answered_at, arrival)
INCLUDE (exercise_id, score, max_score, is_time_given);
