-- Format 1. Times in readings are the user's wall clock; all other times are UTC.

CREATE TABLE meta (name VARCHAR PRIMARY KEY, value VARCHAR NOT NULL);

-- What was imported. It never changes afterwards.

CREATE TYPE reading_source AS ENUM ('core', 'basal', 'skin', 'deviation');

CREATE TABLE imports (
    id INTEGER NOT NULL,
    made_at TIMESTAMP NOT NULL,
    account VARCHAR NOT NULL,
    report VARCHAR NOT NULL,
    taken_back_at TIMESTAMP
);

CREATE TABLE users (
    user_key INTEGER NOT NULL,
    user_id VARCHAR NOT NULL,
    age DOUBLE,
    height_cm DOUBLE,
    weight_kg DOUBLE,
    timezone VARCHAR,
    import_id INTEGER NOT NULL
);

-- No index: each import appends in order of user and time, so zone maps find a cycle.
CREATE TABLE readings (
    user_key INTEGER NOT NULL,
    taken_at TIMESTAMP_S NOT NULL,  -- whole seconds pack into far fewer bytes
    centi SMALLINT NOT NULL,
    source reading_source NOT NULL,
    disturbed BOOLEAN NOT NULL,
    utc_offset_minutes SMALLINT,
    import_id INTEGER NOT NULL
);

CREATE TABLE entries (
    user_key INTEGER NOT NULL,
    date DATE NOT NULL,
    kind VARCHAR NOT NULL,
    import_id INTEGER NOT NULL
);

-- The stored readings or entries that a later import held too. See core.store.takeback.
CREATE TABLE repeats (
    user_key INTEGER NOT NULL,
    import_id INTEGER NOT NULL,
    of_table VARCHAR NOT NULL,
    row_keys BLOB NOT NULL
);

-- Keys are never used twice, so nothing kept in memory for an erased user can pass for another's.
CREATE SEQUENCE user_keys;

-- Keyed hashes of the ids of erased users, so that no import brings them back.
CREATE TABLE erased (id_hash VARCHAR NOT NULL);

-- What reviewers did. Append only.

CREATE TABLE decisions (
    user_key INTEGER NOT NULL,
    action VARCHAR NOT NULL,
    date DATE NOT NULL,
    new_date DATE,
    end_date DATE,
    subject VARCHAR NOT NULL,
    reason VARCHAR NOT NULL,
    suggestion VARCHAR,
    estimated_date DATE,
    basis VARCHAR NOT NULL,
    undoes BIGINT,
    id BIGINT NOT NULL,
    step BIGINT NOT NULL,
    account VARCHAR NOT NULL,
    made_at TIMESTAMP NOT NULL
);

-- Where each account last was in the queue.
CREATE TABLE places (account VARCHAR NOT NULL, user_key INTEGER NOT NULL, query VARCHAR NOT NULL);

-- Caches. All of them can be computed again from the tables above.
-- Their wide columns are not compressed, which would hold decisions up at each checkpoint.

-- Users whose caches are out of date, with the span of the readings that came or went (NULL: none did).
CREATE SEQUENCE pending_ids;
CREATE TABLE pending (
    id BIGINT NOT NULL DEFAULT nextval('pending_ids'),
    user_key INTEGER NOT NULL,
    first_at TIMESTAMP,
    last_at TIMESTAMP
);

-- One row for each noon-to-noon day with readings, dated by its morning. See core.signal.days.
CREATE TABLE days (
    user_key INTEGER NOT NULL,
    source reading_source NOT NULL,
    day DATE NOT NULL,
    summary BLOB NOT NULL USING COMPRESSION uncompressed
);

CREATE TABLE cycles (
    user_key INTEGER NOT NULL,
    cycle_start DATE NOT NULL,
    last_day DATE NOT NULL,
    length_days INTEGER,  -- NULL while open
    density DOUBLE NOT NULL,
    status VARCHAR NOT NULL,
    flags VARCHAR NOT NULL,  -- joined by semicolons, 'fever' among them
    ovulation_date DATE,
    ovulation_by VARCHAR,  -- 'reviewer', 'confirmed' or 'model'
    p_anovulatory DOUBLE,
    unusable VARCHAR,  -- why it is left out of the cohort and of training; NULL if it is usable
    priority DOUBLE NOT NULL,
    unremarkable BOOLEAN NOT NULL,  -- fit for a contact sheet
    suggested VARCHAR NOT NULL,  -- the kinds of its open suggestions, joined by semicolons
    asked_by VARCHAR,  -- who wants a second look
    forecast_key VARCHAR NOT NULL,  -- a hash of all that its forecasts depend on, the models aside
    findings VARCHAR NOT NULL USING COMPRESSION uncompressed  -- JSON: core.review.analysis.Findings
);

CREATE TABLE forecasts (
    user_key INTEGER NOT NULL,
    cycle_start DATE NOT NULL,
    forecast_key VARCHAR NOT NULL,
    version VARCHAR NOT NULL,
    payload BLOB NOT NULL USING COMPRESSION uncompressed
);
