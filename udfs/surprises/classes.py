"""What the default model's outputs mean."""

# Of a sentence, and of a lead.
EFFECTS = ("none", "benefit", "surprising benefit", "harm", "surprising harm")
REPUTES = ("neutral", "bad", "good")
CLASSES = (*EFFECTS, *REPUTES)
# What is worth finding about an entity of each polarity.
KIND_OF_FINDING = {"bad": "benefit", "good": "pitfall"}
# The second opinion's, of a finding. A mention is misnamed if it only modifies another noun, or has another sense.
FINDING_ANSWERS = ("misnamed", "none", "routine", "surprising")
OPINION_CLASSES = (*FINDING_ANSWERS, *REPUTES)
