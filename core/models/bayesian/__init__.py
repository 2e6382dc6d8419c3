"""The recommended estimator: the luteal rise, weighed against the calendar and its rivals."""
