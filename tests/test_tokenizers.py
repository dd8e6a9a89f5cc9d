import json
import unicodedata

import pytest
from conftest import sentences
from hypothesis import example, given, settings
from hypothesis import strategies as st

from ownword.text.tokenizers import END, TOKENIZERS, Tokenizer

TEXT = "\n".join([*sentences(200), "<0x41> <0x41> <unk>    don't  今天天气很好 नमस्ते"] * 2) + "\n"
LEARNT = {kind: cls.learn(TEXT, 500) for kind, cls in TOKENIZERS.items()}


@given(st.text())
@example("  two  spaces\tand a tab \r\n\n<0x41> <unk> ▁ e\u0301 👩\u200d👩\u200d👧 \0")
@settings(derandomize=True, deadline=None, database=None)
def test_subwords_round_trip_any_text(text):
    subwords = LEARNT["subword"]
    assert subwords.decode(subwords.encode(text)) == unicodedata.normalize("NFC", text)


def test_subwords_are_learnt_whole_and_repeatably():
    subwords = LEARNT["subword"]
    for word in (" garden", " don't", " नमस्ते"):
        assert len(subwords.encode(word)) == 1
    assert TOKENIZERS["subword"].learn(TEXT, 500) == subwords


def test_a_vocabulary_too_small_for_the_alphabet_still_round_trips():
    text = "".join(map(chr, range(0x4E00, 0x5000))) + "\n"
    subwords = TOKENIZERS["subword"].learn(text, 300)
    assert len(subwords) <= 300
    assert subwords.decode(subwords.encode(text)) == text


@pytest.mark.parametrize("kind", TOKENIZERS)
def test_a_line_has_the_same_tokens_alone_as_in_a_text(kind):
    encode = LEARNT[kind].encode
    lines = ["The cat ", "", "  sees the dog"]
    alone = [token for line in lines for token in [*encode(line), END]]
    assert encode("\n".join(lines) + "\n").tolist() == alone


def test_words_split_on_white_space_and_have_an_unknown_token():
    words = LEARNT["word"]
    assert words.decode(words.encode(" The\tcat  zebra\nthe <unk>")) == "The cat <unk>\nthe <unk>"


def test_unseen_characters_are_unknown():
    chars = LEARNT["char"]
    assert chars.decode(chars.encode("café Ж")) == "café <unk>"


@pytest.mark.parametrize("kind", TOKENIZERS)
def test_a_tokenizer_survives_json(kind):
    reloaded = Tokenizer.from_json(json.loads(json.dumps(LEARNT[kind].as_json())))
    assert reloaded.encode(TEXT).tolist() == LEARNT[kind].encode(TEXT).tolist()


def test_a_vocabulary_of_words_can_be_extended_by_many():
    text = " ".join(f"w{number}" for number in range(25_000))
    words = TOKENIZERS["word"].learn("a b", 9).extended(text, 50_000)
    assert words.unknown not in words.encode(f"a {text}")
