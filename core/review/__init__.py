"""What reviewers decide, and what the software suggests to them."""
