-- Goals and tags. They stay out of `users`, so that a change of either recomputes nothing.

ALTER TABLE user_versions ADD COLUMN goal VARCHAR;
ALTER TABLE user_versions ADD COLUMN tags VARCHAR;  -- joined by semicolons

-- What reviewers set. Append only.
CREATE TABLE goal_edits (
    user_key INTEGER NOT NULL,
    detail VARCHAR NOT NULL,  -- 'goal' or 'tags'
    value VARCHAR NOT NULL,  -- empty for none
    after_import INTEGER NOT NULL,  -- the newest import that had met her
    account VARCHAR NOT NULL,
    made_at TIMESTAMP NOT NULL
);

-- What counts. An edit holds until an import brings a value that none before the edit had given,
-- so no file that was imported before can undo it.
CREATE VIEW goals AS
WITH stated AS (
    SELECT user_key, detail, value, min(import_id) AS first_import, max(import_id) AS last_import
    FROM (
        SELECT user_key, import_id, 'goal' AS detail, goal AS value FROM user_versions
        WHERE goal IS NOT NULL
        UNION ALL SELECT user_key, import_id, 'tags', tags FROM user_versions WHERE tags IS NOT NULL
    ) GROUP BY user_key, detail, value
), imported AS (
    SELECT user_key, detail, arg_max(value, last_import) AS value, max(first_import) AS last_news
    FROM stated GROUP BY user_key, detail
), edited AS (
    SELECT user_key, detail, arg_max(value, rowid) AS value,
        arg_max(after_import, rowid) AS after_import
    FROM goal_edits GROUP BY user_key, detail
), counting AS (
    SELECT user_key, detail,
        if(edited.value IS NULL OR last_news > after_import, imported.value, edited.value) AS value
    FROM imported FULL JOIN edited USING (user_key, detail)
)
SELECT user_key, nullif(any_value(value) FILTER (detail = 'goal'), '') AS goal,
    nullif(any_value(value) FILTER (detail = 'tags'), '') AS tags
FROM counting GROUP BY user_key;
