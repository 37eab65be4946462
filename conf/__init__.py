"""Typed settings, presets and shipped data. Imports nothing else of ours."""
