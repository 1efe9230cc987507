-- No statement here rewrites or scans a large table.

ALTER TABLE responses
-- The import that added the response, if any did.
ADD import_id integer;

CREATE TABLE imports (
    course_key bigint NOT NULL REFERENCES courses ON DELETE CASCADE,
    import_id integer NOT NULL,
    source text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    finished_at timestamptz,
    undone_at timestamptz,
    accepted_count bigint NOT NULL DEFAULT 0,
    -- Which tables have their earlier rows in replaced_rows.
    copied_tables text [] NOT NULL,
    -- The course's catalog_revision before and after the import's changes. The second is NULL until
    -- the import has gone on to its responses, or has finished.
    revision_before bigint NOT NULL,
    revision_after bigint,
    PRIMARY KEY (course_key, import_id)
);

-- The rows of concepts, labels and exercises, as they were before an import.
CREATE TABLE replaced_rows (
    course_key bigint NOT NULL,
    import_id integer NOT NULL,
    table_name text NOT NULL,
    row_values jsonb NOT NULL,
    FOREIGN KEY (course_key, import_id) REFERENCES imports ON DELETE CASCADE
);

CREATE INDEX replaced_rows_by_import ON replaced_rows (course_key, import_id);
