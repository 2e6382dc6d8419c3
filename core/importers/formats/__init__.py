"""One module for each format. All are recognised by their content, never by a file's name."""
