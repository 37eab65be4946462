"""Dates in English news text that lie after the article's own."""
