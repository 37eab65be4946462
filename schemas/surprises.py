"""The tables of `surprises`."""

from .inputs import EXTRA, INGESTED
from .table import table

POLARITIES = table(
    "polarities",
    "Users' own view of which entities are bad or good; it overrides the learned one",
    "ingest polarities PATH",
    "entity",
    ("entity", "string", "An article's title, or any other name"),
    ("polarity", "string", "bad, good, or neutral to leave it out"),
    EXTRA,
    INGESTED,
)

SURPRISE_ENTITIES = table(
    "surprise_entities",
    "The entities that the model takes to be bad or good",
    "surprises run",
    "",
    ("entity", "string", "The article's title"),
    ("polarity", "string", "bad or good"),
    ("confidence", "double", "The model's probability of that"),
    ("fingerprint", "string", "A hash of the model and the pages"),
)

SURPRISES = table(
    "surprises",
    "Unexpected benefits of bad things and pitfalls of good ones",
    "surprises run",
    "model source",
    ("model", "string", "default or paper"),
    ("source", "string", "wikipedia or articles"),
    ("kind", "string", "benefit or pitfall"),
    ("entity", "string", "The thing that brings it about"),
    ("sentence", "string", "The sentence, unmasked"),
    ("title", "string", "The title of the page or article that says it"),
    ("heading", "string", "Its section's heading"),
    ("document", "string", "Its page_id or article_id"),
    ("url", "string", "A link to the section or article"),
    ("score", "double", "From 0 to 1: the chance that it is a true surprise, if it had a second opinion"),
    ("repeats", "int", "How many other sentences named the same effect"),
    ("effect", "string", "The sentence's words that name the effect; null without a second opinion"),
)

REVIEW_ITEMS = table(
    "review_items",
    "What each row of a blind review sheet was",
    "surprises review SHEET",
    "item",
    ("item", "string", "The id on the sheet"),
    ("model", "string", "The model under review"),
    ("kind", "string", "benefit or pitfall"),
    ("rank", "int", "Its rank within its kind; null for a random sentence"),
    ("entity", "string", "The entity"),
    ("sentence", "string", "The sentence"),
)
