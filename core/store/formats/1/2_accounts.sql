-- Who may come in, and what they looked at. Times are UTC.

CREATE TABLE accounts (
    name VARCHAR NOT NULL,
    role VARCHAR NOT NULL,
    disabled BOOLEAN NOT NULL,
    password_hash VARCHAR NOT NULL
);

CREATE TABLE tokens (
    name VARCHAR NOT NULL,
    account VARCHAR NOT NULL,
    role VARCHAR NOT NULL,
    made_at TIMESTAMP NOT NULL,
    secret_hash VARCHAR NOT NULL
);

CREATE TABLE access (
    made_at TIMESTAMP NOT NULL,
    account VARCHAR NOT NULL,
    event VARCHAR NOT NULL,
    user_key INTEGER,
    detail VARCHAR NOT NULL
);
