"""The version of each step whose output is stored for reuse. Models declare their own.

Raise one when a change alters the step's output, so that lakes redo it. tests/golden fails until you do.
"""

LINKING = 5
READING = 1
OUTCOME_LOOKUP = 1
DATE_READING = 1
TERMS = 2
DUMP_PARSING = 2
