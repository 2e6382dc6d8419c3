"""Holding scorers against each other: clinical references, agreement, and intervals over users."""
