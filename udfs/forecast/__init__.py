"""Linking and the models' arithmetic."""

CALIBRATION_BINS = 10
# What identifies a case: one subject, seen on one day of one window.
CASE = ["as_of", "window_close", "subject"]
# What the reader tells apart, and the status that each is. Talks that are near their end say much more than a bid.
READINGS = {
    "none": "none",
    "interest": "interest",
    "talks": "talks",
    "near": "talks",
    "agreed": "agreed",
    "done": "done",
    "off": "off",
    "later": "later",
}
