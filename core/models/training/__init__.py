"""Making a version of the networks: examples, fitting and calibration."""
