"""Pieces of layout that several screens share."""
