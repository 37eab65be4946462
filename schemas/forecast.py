"""The tables of `forecast`."""

from .table import table

_PRESET = ("preset", "string", "The domain, such as football")
_AS_OF = ("as_of", "date", "The last day whose articles and facts were used")
_SCOPE = (_PRESET, _AS_OF, ("model", "string", "The model"))
_CLOSE = ("window_close", "date", "The day on which the window closes")
_STATUS = "none, interest, talks, agreed, done, off or later"
_SUBJECT = ("subject", "string", "The subject, as the facts spell it")

CLAIMS = table(
    "claims",
    "Each subject and object that an article names together",
    "forecast run",
    "preset article_id",
    _PRESET,
    ("article_id", "string", "The article"),
    ("published_at", "date", "The article's day"),
    _CLOSE,
    _SUBJECT,
    ("object", "string", "An object named with it; null if the article names none"),
    ("subject_words", "string", "The words matched for the subject"),
    ("object_words", "string", "The words matched for the object"),
    ("context", "string", "The sentences about the pair, with names as roles: SUBJECT, OBJECT, RIVAL, PEER"),
    ("objects_named", "int", "How many objects the article names"),
    ("known_from", "date", "The first as-of date for which the link holds: a name may come from a later fact"),
    ("known_until", "date", "The as-of date from which a newer name changes the link; usually null"),
    ("ingested_at", "timestamp", "The version of the article that was linked"),
    ("fingerprint", "string", "A hash of the settings and code that it was linked with"),
    ("outlet", "string", "The article's outlet, or else its address's host"),
    ("status", "string", f"What it says of the move: {_STATUS}. Null until the default model has run"),
    (
        "chances",
        "array<float>",
        "The reader's probabilities of none, interest, talks, near a deal, agreed, done, off, later",
    ),
    ("reader", "string", "A hash of the model that read it"),
)

STORIES = table(
    "stories",
    "Where the story of each subject and object stands, by the default model",
    "forecast run",
    "preset as_of",
    _PRESET,
    _AS_OF,
    _CLOSE,
    _SUBJECT,
    ("object", "string", "The object that it may go to"),
    ("status", "string", "interest, talks, agreed, done, off or later"),
    ("status_date", "date", "The day of the article that gives the status"),
    ("article_id", "string", "That article"),
    ("score", "double", "The probability of the move"),
    ("previous_score", "double", "The same in this window's forecast before; null if it had no such story"),
    ("facts_lack", "boolean", "Whether it is done, scores 0.3 or more, and is not in the facts"),
    ("reasons", "array<string>", "The features that weigh most, each with its effect on the log-odds"),
)

FORECAST_CANDIDATES = table(
    "forecast_candidates",
    "Every object considered for each subject",
    "forecast run",
    "preset as_of model",
    *_SCOPE,
    _CLOSE,
    _SUBJECT,
    ("object", "string", "The candidate; null is somewhere unnamed, unless it stays"),
    ("stays", "boolean", "Whether this is the option of staying"),
    ("score", "double", "Its probability; for the published models, F"),
    ("evidence", "array<string>", "Article ids, weightiest first"),
)

FORECASTS = table(
    "forecasts",
    "Each subject's predicted object when the window closes",
    "forecast run",
    "preset as_of model",
    *_SCOPE,
    _CLOSE,
    _SUBJECT,
    ("current_object", "string", "Its object on the as-of date"),
    ("predicted_object", "string", "Its predicted object: the current one if it stays"),
    ("score", "double", "The score of that prediction"),
    ("articles", "int", "How many articles name the subject in this window"),
    ("evidence", "array<string>", "Article ids, weightiest first"),
)

OUTLETS = table(
    "outlets",
    "How often the moves that each outlet names come true",
    "forecast run",
    "preset as_of model",
    *_SCOPE,
    ("outlet", "string", "The outlet, with its spellings merged"),
    ("claims", "int", "How many moves it named in the closed windows learned from"),
    ("reliability", "double", "The share that would come true had it named them at the usual time"),
    ("lower", "double", "The start of the 95% interval"),
    ("upper", "double", "The end of the 95% interval"),
    ("assertions", "int", "How many moves it called agreed or done"),
    ("assertion_accuracy", "double", "The share of those that came true, shrunk towards the mean"),
    ("first_share", "double", "Of those that came true, the share that no outlet asserted on an earlier day"),
)

OUTCOMES = table(
    "outcomes",
    "Each subject's object at the close of every window that the facts cover",
    "forecast run",
    "preset window_close",
    _PRESET,
    _CLOSE,
    _SUBJECT,
    ("object", "string", "Its object on that day"),
    ("fingerprint", "string", "A hash of the facts and cases that it comes from"),
)
