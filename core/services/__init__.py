"""What the pages, the command line and the API do: each joins the store to the pure domain."""
