-- No statement here rewrites or scans a large table. An embedding is stored as little-endian 32-bit
-- floats, and is NULL if there is none.

-- From here on, a change to a record also raises catalog_revision, even before there are concepts.
ALTER TABLE courses
ADD new_exercise_share double precision NOT NULL DEFAULT 0;

ALTER TABLE concepts
ADD description text NOT NULL DEFAULT '',
ADD embedding bytea;

CREATE TABLE exercises (
    course_key bigint NOT NULL REFERENCES courses ON DELETE CASCADE,
    exercise_id text COLLATE "C" NOT NULL,
    is_retired boolean NOT NULL,
    -- 0 if the answer cannot be guessed.
    choices integer NOT NULL,
    expected_score double precision CHECK (expected_score BETWEEN 0 AND 1),
    exercise_text text NOT NULL,
    url text NOT NULL,
    embedding bytea,
    PRIMARY KEY (course_key, exercise_id)
);

-- With this index, a write checks that all embeddings have one length without reading them.
CREATE INDEX exercises_by_embedding_size ON exercises (course_key, octet_length(embedding));
