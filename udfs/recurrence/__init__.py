"""Queries, rhythms and dates in text."""
