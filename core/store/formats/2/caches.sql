-- Format 1's estimates and forecasts are of older models, so everyone is analysed again.
-- Verdicts are in `decisions`, and all of them hold.

DELETE FROM meta WHERE name = 'analysis_version';
DELETE FROM days;
DELETE FROM forecasts;
INSERT INTO pending (user_key, first_at, last_at)
SELECT user_key, '1800-01-01', '2200-01-01' FROM users;

DROP TABLE cycles;
CREATE TABLE cycles (
    user_key INTEGER NOT NULL,
    cycle_start DATE NOT NULL,
    last_day DATE NOT NULL,
    length_days INTEGER,  -- NULL while open
    length_counts BOOLEAN NOT NULL,  -- see core.review.summary.has_counted_length
    density DOUBLE NOT NULL,
    status VARCHAR NOT NULL,
    flags VARCHAR NOT NULL,  -- joined by semicolons, 'fever' among them
    ovulation_date DATE,
    ovulation_by VARCHAR,  -- 'reviewer', 'confirmed' or 'model'
    labelled_by VARCHAR NOT NULL,  -- an account, or the model
    model_version VARCHAR,  -- of the estimate that stands; NULL if a reviewer's own word does
    p_anovulatory DOUBLE,
    shift_celsius DOUBLE,
    unusable VARCHAR,  -- why it is left out of the cohort and of training; NULL if it is usable
    priority DOUBLE NOT NULL,
    unremarkable BOOLEAN NOT NULL,  -- fit for a contact sheet
    suggested VARCHAR NOT NULL,  -- the kinds of its open suggestions, joined by semicolons
    asked_by VARCHAR,  -- who wants a second look
    forecast_key VARCHAR NOT NULL,  -- a hash of all that its forecasts depend on, the models aside
    findings VARCHAR NOT NULL USING COMPRESSION uncompressed  -- JSON of CycleResults
);

-- Users whose analysis or forecasts raised an error, and what they were tried with.
CREATE TABLE failures (
    user_key INTEGER NOT NULL,
    stage VARCHAR NOT NULL,  -- 'analysis' or 'forecast'
    version VARCHAR NOT NULL,
    last_pending_id BIGINT NOT NULL,
    last_decision_id BIGINT NOT NULL,
    failed_at TIMESTAMP NOT NULL,
    cause VARCHAR NOT NULL  -- the error's type and place, never its message
);
