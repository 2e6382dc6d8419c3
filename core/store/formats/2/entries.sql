-- Entries gain a value, which is a word or an amount in its kind's unit, and a last date.
ALTER TABLE entries ADD COLUMN word VARCHAR DEFAULT '';
ALTER TABLE entries ADD COLUMN amount DOUBLE;
ALTER TABLE entries ADD COLUMN end_date DATE;
