"""What the default model's outputs mean."""

EFFECTS = ("none", "benefit", "surprising benefit", "harm", "surprising harm")
POLARITIES = ("neutral", "bad", "good")
CLASSES = (*EFFECTS, *POLARITIES)
# What is worth finding about an entity of each polarity.
KINDS = {"bad": "benefit", "good": "pitfall"}
