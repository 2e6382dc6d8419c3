-- Imports become a log. `readings`, `entries` and `users` go on holding just what counts, so no
-- reading is rewritten. See docs/record.md.

-- All that the imports in force said of a reading, once they have said more than one thing.
CREATE TABLE reading_versions (
    user_key INTEGER NOT NULL,
    taken_at TIMESTAMP_S NOT NULL,
    centi SMALLINT,  -- NULL: the import gave the reading another source
    source reading_source NOT NULL,
    disturbed BOOLEAN,  -- NULL: its file could not say
    utc_offset_minutes SMALLINT,
    import_id INTEGER NOT NULL,
    written_offset_minutes SMALLINT,  -- the offset that holds while she has no time zone
    twin INTEGER NOT NULL  -- 0, or 1 for the second reading at a time in the repeated autumn hour
);

-- Likewise for an entry.
CREATE TABLE entry_versions (
    user_key INTEGER NOT NULL,
    date DATE NOT NULL,
    kind VARCHAR NOT NULL,
    import_id INTEGER NOT NULL,
    word VARCHAR NOT NULL,
    amount DOUBLE,
    end_date DATE
);

-- Dates with a reading that was revised, and whose first version has been taken back. A verdict of
-- format 1 cannot see every revision in its basis, and must not come back into force.
CREATE TABLE lasting_revisions (
    user_key INTEGER NOT NULL,
    date DATE NOT NULL,
    first_import INTEGER NOT NULL
);

-- The bleeding that each import held. See core.importers.merging.diaries.
CREATE TABLE diaries (
    user_key INTEGER NOT NULL,
    import_id INTEGER NOT NULL,
    layout VARCHAR NOT NULL,
    first_date DATE NOT NULL,
    last_date DATE NOT NULL,
    is_daily BOOLEAN NOT NULL,
    bleeding DATE[] NOT NULL
);

-- What `diaries` adds up to: the days that a layout ever held, and those of them that are withdrawn.
CREATE TABLE diary_totals (
    user_key INTEGER NOT NULL,
    layout VARCHAR NOT NULL,
    held DATE[] NOT NULL,
    withdrawn DATE[] NOT NULL
);

-- Where an import's timestamps carried offsets. Only those readings follow her time zone: an offset
-- from a column of its own annotates her wall clock. Format 1 did not tell the two apart.
CREATE TABLE stamped_offsets (
    user_key INTEGER NOT NULL,
    source reading_source NOT NULL,
    import_id INTEGER NOT NULL
);

-- Each user whom an import in force met, with the details that it gave.
CREATE TABLE user_versions (
    user_key INTEGER NOT NULL,
    import_id INTEGER NOT NULL,
    age DOUBLE,
    height_cm DOUBLE,
    weight_kg DOUBLE,
    timezone VARCHAR,
    offered_timezone VARCHAR  -- the first of these counts while no import gives a timezone
);

-- Format 1 listed, in each import's report, the users to whom it gave each detail that holds.
INSERT INTO user_versions
WITH stated AS (
    SELECT id AS import_id, detail,
        unnest((report::JSON -> ('$.stated.' || detail))::INTEGER[]) AS user_key
    FROM imports, (VALUES ('age'), ('height_cm'), ('weight_kg'), ('timezone')) AS details(detail)
), met AS (
    SELECT import_id, user_key, detail FROM stated
    UNION ALL SELECT DISTINCT import_id, user_key, '' FROM readings
    UNION ALL SELECT DISTINCT import_id, user_key, '' FROM entries
    UNION ALL SELECT import_id, user_key, '' FROM repeats
    UNION ALL SELECT import_id, user_key, '' FROM users
)
SELECT user_key, met.import_id,
    any_value(age) FILTER (detail = 'age'),
    any_value(height_cm) FILTER (detail = 'height_cm'),
    any_value(weight_kg) FILTER (detail = 'weight_kg'),
    any_value(timezone) FILTER (detail = 'timezone'),
    NULL
FROM met JOIN users USING (user_key)
WHERE met.import_id NOT IN (SELECT id FROM imports WHERE taken_back_at IS NOT NULL)
GROUP BY user_key, met.import_id ORDER BY met.import_id, user_key;

-- Users whose imports have all been taken back. Their decisions stay in the log, under these ids.
CREATE TABLE former_users (user_key INTEGER NOT NULL, user_id VARCHAR NOT NULL);

-- Format 1 left such a user in place if there was a decision on her.
INSERT INTO former_users
SELECT user_key, user_id FROM users ANTI JOIN user_versions USING (user_key);
DELETE FROM users WHERE user_key IN (SELECT user_key FROM former_users);
DELETE FROM pending WHERE user_key IN (SELECT user_key FROM former_users);
DELETE FROM days WHERE user_key IN (SELECT user_key FROM former_users);
DELETE FROM cycles WHERE user_key IN (SELECT user_key FROM former_users);
DELETE FROM forecasts WHERE user_key IN (SELECT user_key FROM former_users);
DELETE FROM places WHERE user_key IN (SELECT user_key FROM former_users);

CREATE VIEW all_users AS SELECT user_key, user_id FROM users UNION ALL FROM former_users;
