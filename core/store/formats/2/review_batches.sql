-- A decision that was accepted or undone with a whole batch.
ALTER TABLE decisions ADD COLUMN automatic BOOLEAN DEFAULT false;
