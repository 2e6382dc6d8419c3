-- The role that a token's account must keep for the token to work.
ALTER TABLE tokens ADD COLUMN account_role VARCHAR;
UPDATE tokens SET account_role = role;
