"""Importing files, and taking an import back."""
