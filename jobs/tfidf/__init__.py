"""TF-IDF, for news and Wikipedia alike."""
