"""What the assistant can do with no set-up. skills.yaml has the sentences."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from ownword.assistant.events import AssistantEvent

_BETWEEN_RINGS = 10  # seconds, which leaves room to say stop
_TIMER_RINGS, _HELP_RINGS = 6, 360
_LONGEST_TIMER, _MOST_TIMERS = 24 * 3600, 20
_HELP = "Help! I need help, please."


@dataclass
class _Alarm:
    text: str
    due: float
    rings_left: int
    seconds: float | None = None  # of a timer
    has_rung: bool = False


class Skills:
    def __init__(self, clock: Callable[[], float] = time.time) -> None:
        """The wall clock, as the monotonic one stops while a laptop sleeps."""
        self.clock, self._alarms, self.last_said = clock, list[_Alarm](), ""

    @property
    def is_waiting(self) -> bool:
        """For an alarm that has not yet rung."""
        return any(not alarm.has_rung for alarm in self._alarms)

    def rings(self) -> list[AssistantEvent]:
        now = self.clock()
        due = [alarm for alarm in self._alarms if alarm.due <= now]
        for alarm in due:
            alarm.due, alarm.rings_left, alarm.has_rung = (
                now + _BETWEEN_RINGS,
                alarm.rings_left - 1,
                True,
            )
        self._alarms = [alarm for alarm in self._alarms if alarm.rings_left]
        return [AssistantEvent("ring", text) for text in dict.fromkeys(each.text for each in due)]

    def perform(self, intent: str, values: Mapping[str, Any]) -> str:
        """Its reply, which may be empty."""
        now = datetime.fromtimestamp(self.clock())
        match intent:
            case "GetTime":
                return f"It is {now.hour % 12 or 12}:{now:%M} {'AM' if now.hour < 12 else 'PM'}."
            case "GetDate":
                return f"It is {now:%A, %B} {now.day}, {now.year}."
            case "StartTimer":
                return self._start_timer(values.get("duration"))
            case "CancelTimer":
                return self._cancel_timers(values.get("duration"))
            case "TimerStatus":
                left = [
                    in_words(each.due - self.clock()) for each in self._timers if not each.has_rung
                ]
                return f"{', and '.join(left)} left." if left else "No timer is running."
            case "CallForHelp":
                self._alarms = [*self._timers, _Alarm(_HELP, self.clock(), _HELP_RINGS)]
            case "SayPhrase":
                return str(values["phrase"])
            case "Repeat":
                return self.last_said or "I have not said anything yet."
            case "Stop":
                self._alarms = [alarm for alarm in self._alarms if not alarm.has_rung]
        return ""

    @property
    def _timers(self) -> list[_Alarm]:
        return [alarm for alarm in self._alarms if alarm.seconds]

    def _start_timer(self, seconds: object) -> str:
        if not (isinstance(seconds, int | float) and 1 <= seconds <= _LONGEST_TIMER):
            return "A timer can run for 1 second to 24 hours."
        if len(self._timers) >= _MOST_TIMERS:
            return f"There are {_MOST_TIMERS} timers already."
        text = f"Your timer for {in_words(seconds)} is done."
        self._alarms.append(_Alarm(text, self.clock() + seconds, _TIMER_RINGS, seconds))
        return f"Timer set for {in_words(seconds)}."

    def _cancel_timers(self, seconds: float | None) -> str:
        """Those of that length; or those that are ringing; or all."""
        ringing = [each for each in self._timers if each.has_rung]
        gone = (
            [each for each in self._timers if each.seconds == seconds]
            if seconds
            else ringing or self._timers
        )
        self._alarms = [alarm for alarm in self._alarms if alarm not in gone]
        if not gone:
            return "There is no such timer."
        return f"{len(gone)} timers cancelled." if gone[1:] else "Timer cancelled."


def in_words(seconds: float) -> str:
    minutes, seconds = divmod(max(round(seconds), 1), 60)
    counts = zip((*divmod(minutes, 60), seconds), ("hour", "minute", "second"), strict=True)
    return " ".join(f"{count} {unit}{'s' * (count != 1)}" for count, unit in counts if count)
