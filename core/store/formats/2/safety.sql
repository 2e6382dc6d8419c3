-- One row for each transaction, numbered in order. See core.store.commits.
CREATE TABLE commits (number BIGINT NOT NULL);

-- What a restore must not undo. See core.store.withdrawals.
CREATE TABLE withdrawals (
    kind VARCHAR NOT NULL,
    subject VARCHAR NOT NULL,
    value VARCHAR NOT NULL,
    made_at TIMESTAMP NOT NULL,
    account VARCHAR NOT NULL
);

-- Format 1 has these only as sentences in its access log.
INSERT INTO withdrawals
WITH changes AS (FROM access WHERE event = 'account_change')
SELECT kind, name, value, max(made_at), arg_max(account, made_at)
FROM (
    SELECT 'disabled' AS kind, name, disabled::VARCHAR AS value,
           if(disabled, 'Disabled ', 'Enabled ') || name AS detail FROM accounts
    UNION ALL SELECT 'role', name, role, 'Gave the role ' || role || ' to ' || name FROM accounts
    UNION ALL SELECT 'password', name, password_hash, 'Changed the password of ' || name
              FROM accounts
    UNION SELECT 'token', replace(detail, 'Revoked the token ', ''), '', detail
          FROM changes WHERE starts_with(detail, 'Revoked the token ')
) JOIN changes USING (detail)
GROUP BY kind, name, value;

INSERT INTO withdrawals
SELECT 'erasure', id_hash, '', coalesce(made_at, TIMESTAMP 'epoch'), coalesce(account, '')
FROM erased, (
    SELECT max(made_at) AS made_at, arg_max(account, made_at) AS account
    FROM access WHERE event = 'erase'
);
