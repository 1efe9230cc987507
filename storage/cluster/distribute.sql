-- Spreads over the nodes of Citus whatever is not spread yet.
DO $$
DECLARE
    part record;
    setting text;
    moved regclass [] := '{}';
    home oid := (SELECT relnamespace FROM pg_class WHERE oid = 'courses'::regclass);
    is_first boolean := NOT EXISTS (
        SELECT FROM pg_dist_partition WHERE logicalrelid = 'courses'::regclass);
BEGIN
    -- A table must follow those that it refers to.
    FOR part IN
        SELECT attrelid::regclass AS name FROM pg_attribute JOIN pg_class ON oid = attrelid
        WHERE relnamespace = home AND relkind = 'r' AND attname = 'course_key'
          AND relname NOT IN ('course_keys', 'platforms')
          AND oid NOT IN (SELECT logicalrelid FROM pg_dist_partition)
        ORDER BY oid <> 'courses'::regclass, oid NOT IN (SELECT confrelid FROM pg_constraint)
    LOOP
        PERFORM create_distributed_table(part.name, 'course_key', colocate_with =>
            CASE WHEN part.name = 'courses'::regclass THEN 'none' ELSE 'courses' END);
        moved := moved || part.name;
    END LOOP;
    -- Citus leaves a copy of the rows on the coordinator, which no erasure would reach.
    PERFORM truncate_local_data_after_distributing_table(name) FROM unnest(moved) AS name;

    FOR part IN
        SELECT oid::regprocedure AS name, proname = 'insert_responses' AS runs_on_node FROM pg_proc
        WHERE pronamespace = home
          AND proowner = (SELECT relowner FROM pg_class WHERE oid = 'courses'::regclass)
          AND oid NOT IN (SELECT objid FROM pg_depend
                          WHERE classid = 'pg_proc'::regclass AND deptype = 'e')
    LOOP
        IF part.runs_on_node THEN
            PERFORM create_distributed_function(part.name, '$1', 'courses', force_delegation => true);
        ELSE
            PERFORM create_distributed_function(part.name);
        END IF;
    END LOOP;
    IF NOT is_first THEN RETURN; END IF;

    -- A course's key and its rows then come and go in one commit.
    PERFORM citus_add_local_table_to_metadata('course_keys');

    -- The settings of cogd's sessions do not reach the nodes.
    FOREACH setting IN ARRAY ARRAY[
        'enable_seqscan = off', 'enable_bitmapscan = off', 'enable_sort = off', 'jit = off',
        'extra_float_digits = 3', 'array_nulls = on', 'statement_timeout = 0', 'lock_timeout = 0'
    ] || ARRAY(SELECT 'synchronous_commit = on'
               FROM run_command_on_workers('SHOW synchronous_commit') WHERE result = 'off')
      || ARRAY(SELECT name || ' = 0' FROM pg_settings WHERE name = 'transaction_timeout')
    LOOP
        EXECUTE format('ALTER DATABASE %I SET %s', current_database(), setting);
    END LOOP;
END
$$;
