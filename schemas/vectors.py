"""TF-IDF vectors and their vocabularies."""

from .table import table

_VECTOR = (
    ("indices", "array<int>", "The term_id of each term, rising"),
    ("values", "array<float>", "count / words × log(documents / df) for each term"),
    ("fingerprint", "string", "A hash of the settings and data; equal to the vocabulary's"),
)
_TERM = (
    ("term_id", "int", "The term's index in the vectors; the commonest term is 0"),
    ("term", "string", "A lower-case word without accents, or its stem"),
    ("df", "bigint", "How many documents hold it"),
    ("idf", "double", "log(documents / df)"),
    ("fingerprint", "string", "A hash of the settings and data; equal to the vectors'"),
)

ARTICLE_VECTORS = table(
    "article_vectors",
    "A TF-IDF vector for each article",
    "tfidf articles",
    "",
    ("article_id", "string", "The article"),
    *_VECTOR,
)
ARTICLE_VOCABULARY = table("article_vocabulary", "The terms of article_vectors", "tfidf articles", "", *_TERM)
WIKI_VECTORS = table(
    "wiki_vectors",
    "A TF-IDF vector for each article",
    "tfidf wikipedia",
    "",
    ("page_id", "bigint", "The page"),
    *_VECTOR,
)
WIKI_VOCABULARY = table("wiki_vocabulary", "The terms of wiki_vectors", "tfidf wikipedia", "", *_TERM)
