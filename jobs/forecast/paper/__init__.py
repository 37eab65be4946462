"""The three published models, and the published experiment."""
