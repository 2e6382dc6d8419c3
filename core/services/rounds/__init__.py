"""Blind reading: setting up a round, reading in it, and what comes of it."""
