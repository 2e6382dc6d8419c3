-- A verdict lapses when a fever or disturbance is marked after it. Format 1 had no such rule, so
-- its verdicts allow for every mark made before the upgrade, and keep their status.
ALTER TABLE decisions ADD COLUMN marks_through BIGINT DEFAULT 0;
UPDATE decisions SET marks_through = (SELECT max(id) FROM decisions) WHERE basis != '';

-- The value of an entry that a reviewer typed in or struck out.
ALTER TABLE decisions ADD COLUMN word VARCHAR DEFAULT '';
ALTER TABLE decisions ADD COLUMN amount DOUBLE;

-- Cycles that a reviewer unticked on a contact sheet.
CREATE TABLE unticked (
    user_key INTEGER NOT NULL,
    cycle_start DATE NOT NULL,
    account VARCHAR NOT NULL
);

-- For each request for a second look, the newest answer that its author has been shown.
CREATE TABLE answers_read (
    user_key INTEGER NOT NULL,
    question_id BIGINT NOT NULL,
    answer_id BIGINT NOT NULL
);
INSERT INTO answers_read
SELECT user_key, id, (SELECT max(id) FROM decisions) FROM decisions WHERE action = 'second_look';
