LOCK TABLE courses, tokens;

-- A token with groups or a student sees nobody else.
ALTER TABLE tokens
ADD group_ids text [] NOT NULL DEFAULT '{}',
ADD student_id text NOT NULL DEFAULT '',
ADD expires_at timestamptz;

-- Sign-ins must not depend on every node of Citus, so this table has no foreign key to courses.
CREATE TABLE platforms (
    course_key bigint NOT NULL,
    platform_id text COLLATE "C" NOT NULL,
    -- A cogd.v1.Platform.
    registration bytea NOT NULL,
    -- In PEM. It signs the requests for rosters, and the sign-ins rest on it too.
    private_key text NOT NULL,
    PRIMARY KEY (course_key, platform_id)
);

-- The launches that have been accepted, for as long as their logins are valid.
CREATE TABLE used_nonces (
    course_key bigint NOT NULL REFERENCES courses ON DELETE CASCADE,
    nonce text COLLATE "C" NOT NULL,
    used_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (course_key, nonce)
);

-- A statement may arrive after the one that voids it.
CREATE TABLE voided_statements (
    course_key bigint NOT NULL REFERENCES courses ON DELETE CASCADE,
    statement_id text COLLATE "C" NOT NULL,
    PRIMARY KEY (course_key, statement_id)
);

CREATE TABLE skipped_statements (
    course_key bigint NOT NULL REFERENCES courses ON DELETE CASCADE,
    -- As platform.proto numbers it.
    cause integer NOT NULL,
    statement_count bigint NOT NULL,
    examples text [] NOT NULL,
    last_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (course_key, cause)
);
