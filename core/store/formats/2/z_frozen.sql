-- Frozen sets. See docs/freezing.md. This file runs last, since it takes the other tables' columns.

-- Ids are never used twice, so nothing open on a deleted set can read another.
CREATE SEQUENCE frozen_ids;
CREATE TABLE frozen_sets (
    frozen_id INTEGER NOT NULL,
    name VARCHAR NOT NULL,
    hash VARCHAR NOT NULL,
    made_at TIMESTAMP NOT NULL,
    account VARCHAR NOT NULL,
    active_version VARCHAR NOT NULL,  -- the name of the networks' version
    models_version VARCHAR NOT NULL,  -- changes with the results of any model
    trained_versions VARCHAR[] NOT NULL,  -- they decide who is held out
    last_import_id INTEGER NOT NULL,
    known_ids INTEGER NOT NULL  -- how many users and former users it had. Only erasure takes any
);

-- A set reads the store's own readings up to its last import, but for these months of these users.
CREATE TABLE frozen_months (
    frozen_id INTEGER NOT NULL,
    user_key INTEGER NOT NULL,
    month DATE NOT NULL
);
-- Their readings were kept here before any of them changed. `place` is the rowid that each had.
CREATE TABLE frozen_readings AS SELECT 0 AS frozen_id, *, rowid AS place FROM readings LIMIT 0;

-- Each set's copy of the other tables that results depend on.
CREATE TABLE frozen_meta AS SELECT 0 AS frozen_id, * FROM meta LIMIT 0;
CREATE TABLE frozen_imports AS SELECT 0 AS frozen_id, * FROM imports LIMIT 0;
CREATE TABLE frozen_users AS SELECT 0 AS frozen_id, * FROM users LIMIT 0;
CREATE TABLE frozen_former_users AS SELECT 0 AS frozen_id, * FROM former_users LIMIT 0;
CREATE TABLE frozen_user_versions AS SELECT 0 AS frozen_id, * FROM user_versions LIMIT 0;
CREATE TABLE frozen_entries AS SELECT 0 AS frozen_id, * FROM entries LIMIT 0;
CREATE TABLE frozen_entry_versions AS SELECT 0 AS frozen_id, * FROM entry_versions LIMIT 0;
CREATE TABLE frozen_reading_versions AS SELECT 0 AS frozen_id, * FROM reading_versions LIMIT 0;
CREATE TABLE frozen_lasting_revisions AS SELECT 0 AS frozen_id, * FROM lasting_revisions LIMIT 0;
CREATE TABLE frozen_diary_totals AS SELECT 0 AS frozen_id, * FROM diary_totals LIMIT 0;
CREATE TABLE frozen_goal_edits AS SELECT 0 AS frozen_id, * FROM goal_edits LIMIT 0;
CREATE TABLE frozen_labels AS SELECT 0 AS frozen_id, * FROM labels LIMIT 0;
CREATE TABLE frozen_rounds AS SELECT 0 AS frozen_id, * FROM rounds LIMIT 0;
CREATE TABLE frozen_round_readers AS SELECT 0 AS frozen_id, * FROM round_readers LIMIT 0;
CREATE TABLE frozen_round_cycles AS SELECT 0 AS frozen_id, * FROM round_cycles LIMIT 0;
CREATE TABLE frozen_round_answers AS SELECT 0 AS frozen_id, * FROM round_answers LIMIT 0;
CREATE TABLE frozen_decisions AS SELECT 0 AS frozen_id, * FROM decisions LIMIT 0;
CREATE TABLE frozen_batches AS SELECT 0 AS frozen_id, * FROM batches LIMIT 0;
CREATE TABLE frozen_batch_checks AS SELECT 0 AS frozen_id, * FROM batch_checks LIMIT 0;
CREATE TABLE frozen_pending AS SELECT 0 AS frozen_id, * FROM pending LIMIT 0;
CREATE TABLE frozen_failures AS SELECT 0 AS frozen_id, * FROM failures LIMIT 0;
CREATE TABLE frozen_days AS SELECT 0 AS frozen_id, * FROM days LIMIT 0;
CREATE TABLE frozen_cycles AS SELECT 0 AS frozen_id, * FROM cycles LIMIT 0;
CREATE TABLE frozen_forecasts AS SELECT 0 AS frozen_id, * FROM forecasts LIMIT 0;
