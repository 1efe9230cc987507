LOCK TABLE courses, labels, jobs, feeds;

-- As in model/course/labels.h. All rows of an exercise have the same, and NULL is the default.
ALTER TABLE labels
ADD is_checked boolean,
ADD suggested_probability real;

ALTER TABLE jobs ADD retry_cause text NOT NULL DEFAULT '';

CREATE TABLE reserved_exercises (
    course_key bigint NOT NULL REFERENCES courses ON DELETE CASCADE,
    exercise_id text COLLATE "C" NOT NULL,
    editor_id text COLLATE "C" NOT NULL,
    expires_at timestamptz NOT NULL,
    PRIMARY KEY (course_key, exercise_id)
);

-- A row for each student who has answers or a name. Like responses, it has no foreign key.
CREATE TABLE students (
    course_key bigint NOT NULL,
    student_id text COLLATE "C" NOT NULL,
    -- The natural key of the name, or else of the id.
    sort_key text COLLATE "C" NOT NULL,
    -- The figures are as in storage/students/standing.h, and NULL without answers.
    answer_count bigint,
    mastered_count bigint,
    proficiency bigint,
    last_answer_time bigint,
    by_node smallint [],
    display_name text NOT NULL DEFAULT '',
    PRIMARY KEY (course_key, student_id)
);

CREATE INDEX students_by_name ON students (course_key, sort_key, student_id);
CREATE INDEX students_by_answers ON students (course_key, answer_count, student_id);
CREATE INDEX students_by_mastered ON students (course_key, mastered_count, student_id);
CREATE INDEX students_by_proficiency ON students (course_key, proficiency, student_id);
CREATE INDEX students_by_last_answer ON students (course_key, last_answer_time, student_id);

ALTER TABLE students ALTER course_key SET STATISTICS 0;

-- This has the servers fill the table.
UPDATE feeds SET model_version = -1;
