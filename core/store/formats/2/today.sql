-- A cache of each current patient's state. See core.store.today for when a row holds.
CREATE TABLE patient_states (
    user_key INTEGER NOT NULL,
    version VARCHAR NOT NULL,
    last_decision_id BIGINT NOT NULL,
    valid_until DATE NOT NULL,  -- the day before something that is dated ahead takes effect
    failed BOOLEAN NOT NULL,  -- her alerts are missing, or those from a forecast are
    cycle_start DATE,
    ovulation_date DATE,
    curve_from DATE NOT NULL,
    curve FLOAT[] NOT NULL  -- her last nights in °C, NaN for none
);

-- The rest of that cache. The columns are those of core.review.today.alerts.Alert.
CREATE TABLE alerts (
    user_key INTEGER NOT NULL,
    reason VARCHAR NOT NULL,
    occasion DATE NOT NULL,
    first_day DATE NOT NULL,
    last_day DATE NOT NULL,
    text VARCHAR NOT NULL,
    if_avoiding BOOLEAN
);

-- Which of her alerts someone has seen or snoozed.
CREATE TABLE alert_marks (
    user_key INTEGER NOT NULL,
    alert_key VARCHAR NOT NULL,
    snoozed_until DATE,  -- the day on which it returns; NULL if it was seen
    account VARCHAR NOT NULL,
    made_at TIMESTAMP NOT NULL
);
