"""Plotly figures as plain dicts, each a pure function of domain values."""
