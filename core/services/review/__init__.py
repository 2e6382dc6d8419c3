"""Making decisions, and handing cycles to reviewers."""
