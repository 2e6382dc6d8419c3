-- A decision that was accepted or undone with a whole batch.
ALTER TABLE decisions ADD COLUMN automatic BOOLEAN DEFAULT false;

-- The rule by which each batch of automatic decisions was accepted.
CREATE TABLE batches (
    step BIGINT NOT NULL,
    kinds VARCHAR[] NOT NULL,
    min_confidence DOUBLE NOT NULL
);

-- What reviewers found in a batch's random sample.
CREATE TABLE batch_checks (
    user_key INTEGER NOT NULL,
    decision_id BIGINT NOT NULL,
    is_wrong BOOLEAN NOT NULL,
    account VARCHAR NOT NULL,
    made_at TIMESTAMP NOT NULL
);
