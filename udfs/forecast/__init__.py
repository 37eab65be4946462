"""Linking and the models' arithmetic."""
