-- Labels from outside, in their scorer's own dates. Each import keeps its rows, and the latest
-- counts. The demo's truth has the import_id 0.
CREATE TABLE labels (
    user_key INTEGER NOT NULL,
    import_id INTEGER NOT NULL,
    scorer VARCHAR NOT NULL,
    cycle_start DATE NOT NULL,
    ovulation_date DATE,  -- NULL: anovulatory
    chance_dates DATE[] NOT NULL,
    chances DOUBLE[] NOT NULL  -- of being fertile on each of those dates
);

-- The part of the kept scores that is about single users, apart so that erasure reaches it.
CREATE TABLE worst_cycles (
    user_key INTEGER NOT NULL,
    reference VARCHAR NOT NULL,
    model VARCHAR NOT NULL,
    cycle_start DATE NOT NULL,
    ovulation_day INTEGER NOT NULL,
    wrongly_free_days INTEGER NOT NULL,
    brier DOUBLE NOT NULL
);

-- Format 1 kept scores of another shape. They are a cache, and are made again.
DELETE FROM meta WHERE name = 'model_scores';
