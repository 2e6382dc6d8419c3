"""Work on a whole store: backups, erasure and the demo."""
