"""Make the ordinary speech that a voice must go on understanding.

    python recipes/speech/ordinary.py src/ownword/voice

The English model writes the texts, and three Piper voices, each trained on public-domain
recordings, read them.
"""

import sys
from pathlib import Path
from random import Random

import av
import numpy as np

import ownword
from ownword.audio.mel import RATE
from ownword.audio.resampling import resampled
from ownword.synthesis.piper import PiperVoice
from ownword.text.words import words_of

VOICES = ["john", "ljspeech", "cori"]
SENTENCES, WORDS = 100, 200


def texts(rng):
    model = ownword.load()
    lexicon = model.known_words()
    common = [lexicon.forms[index] for index in np.argsort(-lexicon.counts)[:3000]]
    # A recogniser may write a number in figures, so that its text would be a poor guide.
    numbers = "zero one two three four five six seven eight nine ten twenty hundred thousand"
    known = {form.lower() for form in common if not form.isdigit()} - set(numbers.split())
    lines = dict.fromkeys(model.generate(n=3000, seed=0))
    plain = [line for line in lines if set(words_of(line.lower())) <= known and line[-1] in ".?"]
    sentences = [line for line in plain if 4 <= len(line.split()) <= 9][:SENTENCES]
    short = [form for form in common if form in known and form.isalpha() and 3 <= len(form) <= 8]
    words = [f"{word.capitalize()}." for word in rng.sample(short, WORDS)]
    return rng.sample(sentences + words, SENTENCES + WORDS)


def main(folder):
    from piper_tts import SynthesisConfig

    rng, voices = Random(0), [PiperVoice.find(name).open() for name in VOICES]
    sounds, rows = [], []
    for text in texts(rng):
        pace = SynthesisConfig(length_scale=rng.uniform(0.85, 1.25))
        chunks = rng.choice(voices).synthesize(text, pace)
        samples = np.concatenate([chunk.audio_float_array for chunk in chunks]) / 2
        rate = round(22_050 * rng.uniform(0.85, 1.12))  # a larger or smaller speaker
        sounds.append(resampled(samples, rate))
        rows.append(f"{len(sounds[-1])}\t{text}\n")
    (folder / "ordinary.tsv").write_text("".join(rows), "utf-8", newline="\n")
    with av.open(folder / "ordinary.ogg", "w") as file:
        stream = file.add_stream("libopus", RATE, layout="mono", bit_rate=24_000)
        frame = av.AudioFrame.from_ndarray(np.concatenate(sounds)[None], "flt", "mono")
        frame.rate = RATE
        file.mux(stream.encode(frame) + stream.encode(None))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
