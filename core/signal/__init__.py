"""From readings to nightly values and smooth curves."""
