"""Deciding which phrases to repeat aloud. A doubtful one waits for a yes."""

from ownword.text.words import spoken
from ownword.voice.streaming import Event

YES, NO = {"yes", "yeah", "yes please"}, {"no", "nope", "no thanks", "no thank you"}
_WAITS = 10  # seconds; a later yes is more likely meant for someone in the room


class Repeater:
    def __init__(self) -> None:
        self._waiting: Event | None = None

    def forget(self) -> None:
        """The person has dealt with the doubtful phrase in some other way."""
        self._waiting = None

    def answered(self, events: list[Event]) -> list[Event]:
        """With a `say` after each phrase to repeat. A yes or no that settles one is left out."""
        return [each for event in events for each in self._answered(event)]

    def _answered(self, event: Event) -> list[Event]:
        if event.event != "text":
            return [event]
        waiting, self._waiting = self._waiting, None
        words = spoken(event.text)
        if waiting and event.start - waiting.end < _WAITS and words in YES | NO:
            # An answer that is itself doubtful settles nothing.
            self._waiting = None if event.is_sure else waiting
            cleared = Event("partial", "", event.start, event.end)
            return [cleared, *[_saying(waiting)] * (event.is_sure and words in YES)]
        self._waiting = None if event.is_sure else event
        return [event, *[_saying(event)] * event.is_sure]


def _saying(phrase: Event) -> Event:
    return Event("say", phrase.text, phrase.start, phrase.end)
