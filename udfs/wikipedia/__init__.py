"""Dumps to pages, and wikitext to prose."""
