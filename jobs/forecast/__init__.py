"""Which fact will change."""
