"""Which of a preset's groups of phrases each claim holds."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa

from ..text.phrases import Phrases
from ..text.tokens import Tokens
from ..text.words import phrase_words


def cues_in(contexts: pd.Series, groups: Sequence[str]) -> pd.DataFrame:
    """A column for each group, named by its first phrase."""
    text, distinct = pd.factorize(contexts.fillna(""))
    tokens = Tokens.split(pa.array(distinct.tolist(), pa.string()))
    columns = {}
    for group in groups:
        phrases = [words for words in phrase_words(group.split("|")) if words]
        holds = np.zeros(len(distinct), bool)
        if phrases:
            holds[tokens.rows_of(Phrases(phrases, [False] * len(phrases)).find(tokens)["start"])] = True
        columns[group.partition("|")[0]] = holds[text]
    return pd.DataFrame(columns, contexts.index)
