"""Training, scoring and choosing the versions of the models."""
