"""Unexpected benefits of bad things, and pitfalls of good ones."""
