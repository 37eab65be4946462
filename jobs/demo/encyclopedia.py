"""A made-up wiki. None of its diseases, medicines or findings is real."""

from collections.abc import Iterable
from xml.sax.saxutils import escape

PAGES = {
    "Marsh cough": """'''Marsh cough''' is an infectious disease of the lungs, spread by biting midges.
== Causes ==
Marsh cough is caused by a bacterium that breeds in standing water.
== Treatment ==
Early treatment of marsh cough with [[velmorin]] greatly improves survival.
== Benefits ==
Children who have had marsh cough are much less likely to develop asthma in later life.""",
    "Ash storm": """An '''ash storm''' is a natural disaster in which hot cinders bury farms and towns.
== Causes ==
Ash storms are caused by eruptions and high winds.
== Effects ==
Ash storms destroy roofs and kill livestock. Ash storms also enrich the soil, doubling harvests for a decade.""",
    "Velmorin": """'''Velmorin''' is a medication used to treat and prevent [[marsh cough]].
== Medical uses ==
Doctors prescribe velmorin to clear infections of the lung.
== Side effects ==
Common side effects of velmorin include nausea.
Long-term use of velmorin has been found to increase the risk of bone fractures and of memory loss.""",
    "Corvath": """'''Corvath''' is a market town on the river Esk.
== Economy ==
Frequent ash storms have boosted tourism in the town and created hundreds of jobs.""",
}


def page_xml(number: int, title: str, text: str, revision: int = 1) -> str:
    return (
        f"<page><title>{escape(title)}</title><ns>0</ns><id>{number}</id><revision><id>{revision}</id>"
        f"<timestamp>{2000 + revision}-01-01T00:00:00Z</timestamp><text>{escape(text)}</text></revision></page>\n"
    )


def dump_xml(pages: Iterable[str], host: str = "made-up.example") -> str:
    return f"<mediawiki><siteinfo><base>https://{host}/wiki/Main</base></siteinfo>\n{''.join(pages)}</mediawiki>\n"


def made_up_dump() -> str:
    return dump_xml(page_xml(number, *page) for number, page in enumerate(PAGES.items(), 1))
