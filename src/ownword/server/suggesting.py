"""The page's routes for writing. The conversation comes with each request, and is never stored."""

from dataclasses import dataclass

from fastapi import APIRouter
from fastapi.concurrency import run_in_threadpool
from pydantic import Field

from ownword import Session, Suggestion
from ownword.language.scanning.layouts import KEYBOARDS, Rows, ScanLayout, arranged
from ownword.server.api import Text, TextBody
from ownword.server.services import Served, Services

_MOST_PHRASES, _LIKELY = 3, 0.08  # the second is the least chance of a letter that is marked

router = APIRouter(prefix="/page", include_in_schema=False)


class InConversation(TextBody):
    after: Text = ""


class Typed(InConversation):
    passed: list[Text] = Field([], max_length=500)  # words that a scan went past
    layout: ScanLayout = "qwerty"
    waits: bool = False  # for the large model


class NearMiss(InConversation):
    index: int


@dataclass(frozen=True)
class Offers:
    suggestions: list[Suggestion]
    phrases: list[Suggestion]
    likely_keys: list[str]
    rows: Rows  # of a layout that is ordered by likelihood
    may_improve: bool  # by waiting


@router.post("/suggest")
async def suggest(typed: Typed, served: Served) -> Offers:
    """It takes a millisecond, so it does not queue for a thread behind slower requests."""
    typist = served.typist
    if typist.is_behind:  # a word that a command has just erased must not be offered
        await run_in_threadpool(served.catch_up)
    quick, best = typist.quick_session, typist.best_session
    if best is quick or best.is_ready(typed.text, typed.after):
        return _offers(typed, best, quick, may_improve=False)
    if typed.waits:
        return await run_in_threadpool(_offers, typed, best, quick, may_improve=False)
    return _offers(typed, quick, quick, may_improve=True)


@router.post("/expand")
def expand(initials: InConversation, served: Served) -> list[str]:
    return _searching(served).expand(initials.text, after=initials.after)


@router.post("/replacements")
def replacements(miss: NearMiss, served: Served) -> list[str]:
    return _searching(served).replacements(miss.text, miss.index, after=miss.after)


@router.post("/replies")
def replies(conversation: TextBody, served: Served) -> list[str]:
    return _searching(served).replies(conversation.text)


def _searching(served: Services) -> Session:
    """Up to date, and with a lock of its own, so that no key waits for a search."""
    served.catch_up()
    return served.typist.model.session()


def _offers(typed: Typed, session: Session, quick: Session, *, may_improve: bool) -> Offers:
    text, after, passed, layout = typed.text, typed.after, typed.passed, typed.layout
    words = session.suggestions(text, after=after, passed=passed)
    letters = session.next_letters(text, after, without=[each.word for each in words])
    least = _LIKELY * sum(letters.values())
    return Offers(
        suggestions=words,
        phrases=quick.phrases(text, after)[:_MOST_PHRASES],
        likely_keys=[letter for letter, chance in letters.items() if chance > least],
        rows=[] if layout in KEYBOARDS else arranged(session, layout, text, after, passed),
        may_improve=may_improve,
    )
