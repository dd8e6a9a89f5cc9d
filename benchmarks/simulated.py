"""Simulated speakers, whose voices and errors the starting voice never met. None is a person."""

import sys
from pathlib import Path
from random import Random

from ownword import phrases
from ownword.audio.encoding import encoded
from ownword.audio.mel import RATE
from ownword.text.words import fold, words_of

sys.path.append(str(Path(__file__).parents[1] / "recipes/speech"))
from speakers import Speaker, errors, some_errors

JOHN, CORI = "en_US-john-medium", "en_GB-cori-high"
MANNERS = {
    "dev": {"voice": JOHN, "slowness": 1.5, "breathlessness": 0.1, "size": 0.95},  # for tuning
    "man": {"voice": JOHN, "slowness": 1.7, "unevenness": 1.0, "breathlessness": 0.1, "size": 1.05},
    "woman": {"voice": CORI, "slowness": 1.4, "breathlessness": 0.1},
}
TESTED = [name for name in MANNERS if name != "dev"]
ERRORS, SENTENCES = 12, 60


def recorded(args, name):
    """The Teach phrases in order, and everyday sentences that are not among them."""
    rng = Random(name)
    whole_sounds = {sound: each for sound, each in errors(held_out=True).items() if sound.isalpha()}
    speaker = Speaker(errors=some_errors(whole_sounds, ERRORS, rng), **MANNERS[name])
    taught = {tuple(words_of(fold(text))) for text in phrases()}
    lines = (args.data / f"aac/{'dev' if name == 'dev' else 'test'}.txt").read_text().splitlines()
    unseen = [
        line
        for line in dict.fromkeys(lines)
        if len(words := tuple(words_of(fold(line)))) >= 4 and words not in taught
    ]
    clips = []
    for number, text in enumerate(phrases() + rng.sample(unseen, SENTENCES)):
        path = args.folder / name / f"{number}.wav"
        if not path.exists():
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(encoded(speaker.say(text, Random(number)), RATE))
        clips.append((path, text))
    return clips[:-SENTENCES], clips[-SENTENCES:]
