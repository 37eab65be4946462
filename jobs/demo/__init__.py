"""A tour on made-up data."""
