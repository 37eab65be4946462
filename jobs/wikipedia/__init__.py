"""Wikipedia dumps into the lake."""
