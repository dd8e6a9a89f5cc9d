"""The folders of two corpora of disordered speech, for those who hold a licence to them."""

import re
import zlib
from collections import defaultdict

from ownword.text.files import read_text
from ownword.text.words import fold, words_of

_TESTED = 4  # one text in so many, of TORGO's


def torgo(folder):
    """Each dysarthric speaker's clips to learn from and to test on. No text is in both.

    SPEAKER/SessionN/prompts/0001.txt goes with wav_headMic/0001.wav, or else the array's.
    """
    speakers = defaultdict(lambda: ([], []))
    for prompt in sorted(folder.glob("**/[FM][0-9][0-9]/Session*/prompts/*.txt")):
        session = prompt.parents[1]
        takes = (session / mic / f"{prompt.stem}.wav" for mic in ("wav_headMic", "wav_arrayMic"))
        take = next((each for each in takes if each.exists()), None)
        # Brackets hold instructions, a picture was to be described, and xxx marks a spoilt take.
        text = re.sub(r"\[.*?]", "", read_text(prompt), flags=re.DOTALL).strip()
        if take and words_of(text) and text != "xxx" and not text.endswith(".jpg"):
            is_tested = zlib.crc32(" ".join(words_of(fold(text))).encode()) % _TESTED == 0
            speakers[session.parent.name][is_tested].append((take, text))
    return dict(speakers)


def uaspeech(folder):
    """The same, by the usual split: block 2 is tested. Only microphone 5 is taken.

    mlf/SPEAKER/SPEAKER_word.mlf has the word of each SPEAKER_BLOCK_CODE_MICROPHONE.wav in audio/.
    """
    words = {
        name: word.lower()
        for labels in folder.glob("mlf/*/*_word.mlf")
        for name, word in re.findall(r'"\*/(\w+)\.lab"\s+(\S+)', read_text(labels))
    }
    # Some copies have a take as noisereduced, normalized and original. The last counts.
    takes = {path.stem: path for path in sorted(folder.glob("audio/**/[FM]*_M5.wav"))}
    speakers = defaultdict(lambda: ([], []))
    for name in sorted(takes.keys() & words.keys()):
        speaker, block, *_ = name.split("_")
        speakers[speaker][block == "B2"].append((takes[name], words[name]))
    return dict(speakers)
