-- Networks trained on this store. Each is a whole safetensors file, which says what it was trained on.
CREATE TABLE models (version VARCHAR PRIMARY KEY, made_at TIMESTAMP NOT NULL, weights BLOB NOT NULL);
