"""A made-up football world, the same for the same seed. No player, club or outlet in it is real."""

import random
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date, timedelta
from itertools import cycle, product

_FIRST = ["Arlo", "Benno", "Csaba", "Dario", "Émile", "Fintan", "Goran", "Hakon", "Ilyas", "Joren", "Kasimir", "Lúcio"]
_LAST = [
    "".join(parts) for parts in product(["Vol", "Quen", "Zar", "Mok", "Tel", "Ødr"], ["ander", "ovik", "etti", "umba"])
]
_TOWNS = ["Ashvale", "Brindlemoor", "Corvath", "Dunmarrow", "Eskerby", "Fenwold", "Garrowick", "Hollowmere"]
_KINDS = ["Athletic", "Rovers", "Wanderers", "Albion"]
_STRONG = [
    "{club} have agreed a fee with {own} for {player}. {surname} will have his medical this week.",
    "{player} is set to join {club} after talks with {own} reached an agreement.",
    "{club} are close to signing {player}, who has agreed personal terms.",
]
_WEAK = [
    "{club} are interested in {own} midfielder {player}.",
    "{player} is on a shortlist drawn up by {club}.",
    "{club} have been watching {player}, but {own} want a high fee.",
]
_DENIED = [
    "{own} insist that {player} is not for sale, despite an approach from {club}.",
    "{player} has turned down {club} and wants to stay at {own}.",
]
LET_DOWN = "Nando Pellumbi"
_COLLAPSE = {
    "2023-01-11": "Corvath Wanderers are interested in Ashvale Athletic striker Nando Pellumbi.",
    "2023-01-15": "Corvath Wanderers have made a bid for Nando Pellumbi, and talks are under way.",
    "2023-01-19": "Corvath Wanderers have agreed a fee for Nando Pellumbi, who will have his medical on Monday.",
    "2023-01-21": "Nando Pellumbi has agreed a four-year contract with Corvath Wanderers.",
    "2023-01-24": "Nando Pellumbi's move to Corvath Wanderers has collapsed after he failed his medical.",
}
CLOSES = (date(2021, 9, 1), date(2022, 1, 31), date(2022, 9, 1), date(2023, 1, 31))
OUTLET_ACCURACY = {"Made-up Courier": 0.9, "Made-up Herald": 0.6, "Made-up Bugle": 0.3}


@dataclass
class World:
    articles: list[dict[str, str]] = field(default_factory=list)
    facts: list[dict[str, str]] = field(default_factory=list)
    entities: list[dict[str, str]] = field(default_factory=list)


def made_up_transfers(seed: int = 0, players: int = 60, outlets: dict[str, float] = OUTLET_ACCURACY) -> World:
    """`outlets` gives the chance that each one reports the truth. The last window is still open."""
    rng = random.Random(seed)
    clubs = [f"{town} {_KINDS[number % len(_KINDS)]}" for number, town in enumerate(_TOWNS)]
    names = rng.sample([f"{first} {last}" for first in _FIRST for last in _LAST], players)
    world = World(entities=[{"name": club, "type": "club", "alias": club.split()[0]} for club in clubs])
    for player in names:
        own = rng.choice(clubs)
        world.facts.append(_fact(player, own, date(2020, 9, 1)))
        for close in CLOSES:
            suitors = rng.sample([club for club in clubs if club != own], 3)
            destination = suitors[0] if rng.random() < 0.35 else None
            for day, outlet, text in _rumours(rng, player, own, suitors, destination, close, outlets):
                if day <= CLOSES[-1] - timedelta(7):
                    world.articles.append({"published_at": str(day), "outlet": outlet, "text": text})
            if destination and close != CLOSES[-1]:
                own = destination
                world.facts.append(_fact(player, own, close))
    return world


def with_a_collapse(world: World) -> World:
    """One more player, whose deal is agreed, and is off on the last day."""
    outlets = cycle(OUTLET_ACCURACY)
    told = [{"published_at": day, "outlet": next(outlets), "text": text} for day, text in _COLLAPSE.items()]
    club = _fact(LET_DOWN, "Ashvale Athletic", date(2020, 9, 1))
    return World([*world.articles, *told], [*world.facts, club], world.entities)


def _fact(player: str, club: str, day: date) -> dict[str, str]:
    return {"subject": player, "predicate": "plays_for", "object": club, "valid_from": str(day)}


def _rumours(
    rng: random.Random,
    player: str,
    own: str,
    suitors: list[str],
    destination: str | None,
    close: date,
    outlets: dict[str, float],
) -> Iterator[tuple[date, str, str]]:
    for _ in range(rng.randint(5, 10)):
        outlet = rng.choice(list(outlets))
        if rng.random() >= outlets[outlet]:
            club, wordings = rng.choice(suitors[1:]), _STRONG + _WEAK
        elif destination:
            club, wordings = destination, _STRONG + _WEAK
        else:
            club, wordings = rng.choice(suitors), _DENIED
        spelt = club if rng.random() < 0.5 else club.split()[0]
        text = rng.choice(wordings).format(player=player, surname=player.split()[-1], club=spelt, own=own)
        yield close - timedelta(rng.randint(1, 55)), outlet, text
