-- No statement here rewrites or scans a large table.

ALTER TABLE jobs
ADD may_start_warm boolean NOT NULL DEFAULT false;

ALTER TABLE models
-- The model has seen no response with a higher arrival. NULL if that is not known.
ADD last_arrival bigint,
-- The course's, when the model's data were read. NULL if that is not known.
ADD erasure_count bigint,
ADD is_warm boolean NOT NULL DEFAULT false,
ADD doubt double precision,
ADD left_out_stages text [] NOT NULL DEFAULT '{}',
ADD active_log_loss double precision;

-- Trying to compress these numbers takes longer than storing them, and saves nothing.
ALTER TABLE snapshots
SET (toast_tuple_target = 8160),
ALTER proficiencies SET STORAGE EXTERNAL,
ALTER lower_ends SET STORAGE EXTERNAL,
ALTER upper_ends SET STORAGE EXTERNAL,
ALTER mastery_probabilities SET STORAGE EXTERNAL;
