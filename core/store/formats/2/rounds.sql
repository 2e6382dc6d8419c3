-- Rounds of blind reading. See docs/blind-reading.md.
CREATE TABLE rounds (
    round_id INTEGER NOT NULL,
    name VARCHAR NOT NULL,
    chosen_by VARCHAR NOT NULL,  -- the queue's filter, in words
    seed BIGINT NOT NULL,
    tolerance_days INTEGER NOT NULL,
    adjudicators VARCHAR[] NOT NULL,  -- the last is the present one
    account VARCHAR NOT NULL,
    made_at TIMESTAMP NOT NULL,
    closed_at TIMESTAMP
);

CREATE TABLE round_readers (
    round_id INTEGER NOT NULL,
    account VARCHAR NOT NULL,
    handed_in_at TIMESTAMP  -- NULL: she is blind
);

-- The sample, with the boundaries that it had when it was drawn.
CREATE TABLE round_cycles (
    round_id INTEGER NOT NULL,
    number INTEGER NOT NULL,
    user_key INTEGER NOT NULL,
    cycle_start DATE NOT NULL,
    last_day DATE NOT NULL
);

CREATE TABLE round_answers (
    round_id INTEGER NOT NULL,
    number INTEGER NOT NULL,
    user_key INTEGER NOT NULL,
    account VARCHAR NOT NULL,
    kind VARCHAR NOT NULL,
    day INTEGER,  -- of the sampled cycle
    made_at TIMESTAMP NOT NULL
);
