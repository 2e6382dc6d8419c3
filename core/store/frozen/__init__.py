"""Frozen sets: making them, keeping their readings aside, and reading the store as one has it."""
