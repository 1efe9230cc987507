-- Writers share an advisory lock on their course, and its deletion takes that lock alone.
-- FOR KEY SHARE would not do: Postgres 18.6 can lose it on a row that others keep updating.

CREATE FUNCTION course_lock(text) RETURNS bigint
LANGUAGE sql IMMUTABLE PARALLEL SAFE
AS 'SELECT hashtextextended($1, 0)';

-- The course's key, or NULL. Being volatile, it sees a deletion that it has waited for, which the
-- calling statement does not.
CREATE FUNCTION hold_course(text) RETURNS bigint
LANGUAGE plpgsql VOLATILE
AS $$
BEGIN
    PERFORM pg_advisory_xact_lock_shared(course_lock($1));
    RETURN (SELECT course_key FROM courses WHERE course_id = $1);
END
$$;
