"""The tables of `recurrence`."""

from .table import table

_AS_OF = ("as_of", "date", "The last day whose articles were used")
_SCOPE = (("query", "string", "The query, as given"), _AS_OF, ("model", "string", "default or paper"))
_KEY = "query as_of model"
_RUN = "recurrence run QUERY"
_TIMING = (
    ("confidence", "double", "From 0 to 1: how sure the model is of a rhythm"),
    ("period_days", "double", "The days between occurrences"),
    ("next_date", "date", "The predicted peak of the next occurrence"),
    ("next_earliest", "date", "The start of its 80% interval"),
    ("next_latest", "date", "The end of its 80% interval"),
)
_PLANNING = (
    ("next_start", "date", "The predicted first day of the next occurrence"),
    ("next_end", "date", "Its predicted last day"),
    ("basis", "string", "What the date rests on: rhythm, rule or announced"),
    ("chance", "double", "The probability that the event falls within 21 days of next_date"),
)
_REASON = ("reason", "string", "Why, or why not")
_REFINED = ("refined_query", "string", "A narrower query for this rhythm, where topics are mixed")
_ARTICLES = ("articles", "int", "How many articles match")

OCCURRENCES = table(
    "occurrences",
    "When each query's event happened",
    _RUN,
    _KEY,
    *_SCOPE,
    ("start_date", "date", "Its first day in the news"),
    ("peak_date", "date", "Its busiest day"),
    ("end_date", "date", "Its last day in the news"),
    ("headline", "string", "A headline from its peak"),
    _ARTICLES,
    ("rhythm", "int", "Its row in rhythms; null if it belongs to none"),
)

RECURRENCES = table(
    "recurrences",
    "Each query's soonest next occurrence",
    _RUN,
    _KEY,
    *_SCOPE,
    ("periodic", "boolean", "Whether it has a rhythm; without one, a next_date comes from dates in the text"),
    _REASON,
    *_TIMING,
    _REFINED,
    _ARTICLES,
    (
        "mentions",
        "array<struct<article_id:string,sentence:string,expression:string,start_date:date,end_date:date>>",
        "The sentences that next_date rests on, and then the soonest dates after as_of that matching sentences name",
    ),
    *_PLANNING,
    (
        "expected",
        "array<struct<article_id:string,published_at:date,sentence:string>>",
        "What the newest articles expect of the next occurrence",
    ),
)

RHYTHMS = table(
    "rhythms",
    "Every rhythm found for each query",
    _RUN,
    _KEY,
    *_SCOPE,
    ("rhythm", "int", "Its number, in the order found"),
    ("strength", "double", "Its usual peak, as a share of the tallest rhythm's"),
    *_TIMING,
    _REFINED,
    *_PLANNING,
)

LIKELIHOODS = table(
    "likelihoods",
    "The paper's likelihood of an occurrence at each future time",
    f"{_RUN} --model paper",
    _KEY,
    *_SCOPE,
    ("start_date", "date", "The unit's first day"),
    ("end_date", "date", "The unit's last day"),
    ("likelihood", "double", "The highest periodicity with an event there"),
)

FUTURE_MENTIONS = table(
    "future_mentions",
    "Dates that articles name and that lie after their own",
    "recurrence mentions",
    "article_id",
    ("article_id", "string", "The article"),
    ("published_at", "date", "Its day"),
    ("sentence", "string", "The sentence; of a very long one, the part around the date"),
    ("expression", "string", "The date as written"),
    ("start_date", "date", "The first day that it can mean"),
    ("end_date", "date", "The last day that it can mean"),
)

CALENDAR = table(
    "calendar",
    "The events that recur, are announced or were asked about, and when each is next due",
    "recurrence discover",
    "as_of",
    _AS_OF,
    ("query", "string", "The word or phrase, as a query"),
    *_TIMING,
    ("occurrences", "int", "How often it has happened"),
    _ARTICLES,
    *_PLANNING,
    ("name", "string", "What the articles call it"),
    ("headline", "string", "A headline from its last occurrence, or the sentence that announces it"),
    _REASON,
    ("terms", "array<string>", "Every query that stands for it"),
    ("event_id", "string", "Of this occurrence; it stays the same from run to run"),
)
