-- A row of the access log names every user that it touched, by id, which outlives a take-back.
CREATE TABLE access_by_id (
    made_at TIMESTAMP NOT NULL,
    account VARCHAR NOT NULL,
    event VARCHAR NOT NULL,
    user_ids VARCHAR[] NOT NULL,
    detail VARCHAR NOT NULL
);

-- Format 1 logged an import just after it was stored, and named nobody. Its rows say whom it held.
INSERT INTO access_by_id
WITH imported AS (
    SELECT import_id, list(user_id ORDER BY user_id) AS user_ids
    FROM (
        SELECT DISTINCT import_id, user_key FROM readings
        UNION SELECT import_id, user_key FROM entries
        UNION SELECT import_id, user_key FROM repeats
        UNION SELECT import_id, user_key FROM users
    ) JOIN (SELECT user_key, user_id FROM users) USING (user_key)
    GROUP BY import_id
), logged AS (
    SELECT log.row_id, first(user_ids ORDER BY imports.made_at DESC) AS user_ids
    FROM imports JOIN imported ON imported.import_id = imports.id
    ASOF JOIN (SELECT rowid AS row_id, * FROM access WHERE event = 'import') AS log
        ON log.account = imports.account AND imports.made_at <= log.made_at
    GROUP BY log.row_id
)
SELECT made_at, account, event,
       CASE WHEN user_id IS NULL THEN coalesce(user_ids, []) ELSE [user_id] END, detail
FROM access LEFT JOIN users USING (user_key) LEFT JOIN logged ON logged.row_id = access.rowid
ORDER BY made_at;

DROP TABLE access;
ALTER TABLE access_by_id RENAME TO access;
