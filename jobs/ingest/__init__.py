"""Users' files into the lake."""
