"""Finding, masking and ranking candidate sentences."""
