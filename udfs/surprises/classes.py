"""What the default model's outputs mean."""

from collections.abc import Sequence

import numpy as np

# Of a sentence, and of a lead.
EFFECTS = ("none", "benefit", "surprising benefit", "harm", "surprising harm")
REPUTES = ("neutral", "bad", "good")
CLASSES = (*EFFECTS, *REPUTES)
# What is worth finding about an entity of each polarity.
KIND_OF_FINDING = {"bad": "benefit", "good": "pitfall"}
# The second opinion's, of a finding. A mention is misnamed if it only modifies another noun, or has another sense.
FINDING_ANSWERS = ("misnamed", "none", "routine", "surprising")
OPINION_CLASSES = (*FINDING_ANSWERS, *REPUTES)


def class_marks(answers: Sequence[Sequence[str]], classes: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """For each example and class: whether it is a right answer, and whether it answers the same question."""
    is_right = np.array([np.isin(classes, right) for right in answers])
    is_repute = np.isin(classes, REPUTES)
    asks_repute = np.any(is_right & is_repute, axis=1, keepdims=True)
    return is_right, np.equal(asks_repute, is_repute)
