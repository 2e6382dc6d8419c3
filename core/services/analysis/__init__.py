"""Users' analyses and forecasts, and keeping their caches current."""
