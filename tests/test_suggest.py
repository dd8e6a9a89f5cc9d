import json
import random
import subprocess
import unicodedata
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from conftest import COMMAND, run, sentences
from hypothesis import given, settings
from hypothesis import strategies as st

import ownword
from ownword import OwnwordError
from ownword.language.prediction import next_word
from ownword.language.prediction.history import LINE_START, History
from ownword.language.prediction.letters import Letters
from ownword.runtime.stepper import Stepper
from ownword.text.words import WORD, fold


@pytest.fixture
def steps(monkeypatch):
    """Grows by one for each step of any network."""
    taken, step = [], Stepper.__call__
    monkeypatch.setattr(Stepper, "__call__", lambda *call: taken.append(1) or step(*call))
    return taken


@pytest.mark.parametrize(
    ("typed", "word"),
    [
        ("", "I"),
        ("thank ", "you"),
        ("I want to go ho", "home"),
        ("can you get me a glass of ", "water"),
        ("I need my wheelch", "wheelchair"),
        ("the kaleidos", "kaleidoscope"),  # of several tokens
        ("I don", "don't"),
        ("I don'", "don't"),
        ("I don’", "don't"),
        ("I dont", "don't"),
        ('She said "hel', "hello"),
        ("a well-kno", "known"),
    ],
)
def test_whole_words_are_suggested(english, typed, word):
    assert fold(word) in map(fold, english.suggest(typed))


@pytest.mark.parametrize(
    ("typed", "word"),
    [
        ("i live in lon", "London"),
        ("I LIVE IN LON", "LONDON"),
        ("I NEED ", "HELP"),
        ("I need HEL", "HELP"),
        ("I have ALS ", "and"),
        ("I saw Bil", "Bill"),
        ("yes i", "I"),
        ("see you on mond", "Monday"),
        ("I want some Wat", "water"),
        ("hel", "Hello"),
        ("It is late. wh", "What"),
        ("It is late\nwh", "What"),
        ("Ask Dr. Smith wh", "what"),
        ("my birthday is in ma", "May"),
        ("you ma", "may"),
    ],
)
def test_case_follows_the_sentence_and_the_word(english, typed, word):
    assert word in english.suggest(typed)


def test_the_case_and_spacing_that_were_typed_make_no_difference(english):
    expected = english.suggest("I went to London on ")
    assert english.suggest("i went to london on ") == expected
    assert english.suggest("  i  WENT to\tlondon\xa0on  ") == expected


@pytest.mark.parametrize("typed", ["wster", "qate", "waet", "wter", "watter"])
def test_one_slip_is_mended(english, typed):
    assert "water" in english.suggest("can I have some " + typed)


@pytest.mark.parametrize(
    ("typed", "first"),
    [
        ("I wont", "won't"),
        ("I cant", "can't"),
        ("cant", "Can't"),
        ("im", "I'm"),
        ("id", "I'd"),
        ("hes", "He's"),
        ("I think thats", "that's"),
        ("I couldnt", "couldn't"),
        ("I take 50", "50"),
        ("I need my cath", "catheter"),
        ("I need suction", "suction"),
        ("I have ALS", "ALS"),
        ("I need my PE", "PEG"),
        ("I NEED HEL", "HELP"),
    ],
)
def test_what_fits_the_letters_is_all_that_is_offered(english, typed, first):
    letters, found = typed.split()[-1].lower(), english.suggest(typed)
    assert found[0] == first
    assert all(fold(word).replace("'", "").startswith(letters) for word in found)


@pytest.mark.parametrize("word", ["fucking", "fuckin", "crappy", "gurney", "moot", "carer", "5o0"])
def test_a_real_word_or_a_number_is_never_mended(english, word):
    assert all(fold(each).startswith(word) for each in english.suggest(f"This is {word}", 20))


def test_corrections_come_last_and_never_begin_a_phrase(english):
    fits = [word.startswith("thw") for word in english.suggest("I saw thw", 8)]
    assert fits == sorted(fits, reverse=True)
    assert {True, False} == set(fits)
    assert english.suggest("thank you vwr")[0] == "very"
    assert english.phrase("thank you vwr") is None
    assert english.phrase("I wont") is None or english.phrase("I wont").word.startswith("won't")


def test_a_missing_apostrophe_in_an_earlier_word_costs_nothing(english):
    assert (
        english.suggestions("I dont ")[0].probability
        == english.suggestions("I don't ")[0].probability
    )


def test_swear_words_are_suggested_on_request(english):
    assert "fucking" not in english.suggest("This is fuck", 100)
    assert "fucking" in ownword.load(swearing=True).suggest("This is fuc")
    assert "shit" in run("suggest", "oh shi", "--swearing").stdout.split()


@given(
    st.lists(st.text("abc", min_size=1, max_size=5), min_size=1),
    st.text("abc", min_size=2, max_size=5),
)
def test_matching_finds_just_the_words_within_one_slip(words, typed):
    cuts = [(typed[:at], typed[at:]) for at in range(len(typed))]
    meant = {
        left + letter + right[skip:] for left, right in cuts for letter in "abc" for skip in (0, 1)
    }
    meant |= {left + right[1:] for left, right in cuts}
    meant |= {left + right[1::-1] + right[2:] for left, right in cuts}
    found, fit = Letters(words).matching(typed)
    assert list(found) == [at for at, word in enumerate(words) if word.startswith(tuple(meant))]
    assert list(fit == 1) == [words[at].startswith(typed) for at in found]


@settings(deadline=None, max_examples=60)
@given(st.text() | st.text("ab e'.\n\"é-"), st.integers(1, 9))
def test_any_text_gets_distinct_words_with_probabilities(english, text, k):
    found = english.suggestions(text, k)
    probabilities = [word.probability for word in found]
    assert len({fold(word.word) for word in found}) == len(found) <= k
    assert probabilities == sorted(probabilities, reverse=True)
    assert sum(probabilities) <= 1 + 1e-6
    assert all(WORD.fullmatch(word.word) and word.end == len(text) for word in found)


@pytest.mark.parametrize("text", ["Hello.", "Hello,", "Hi (again)", 'I said "hi"'])
def test_a_word_straight_after_punctuation_brings_its_space(english, text):
    found = english.suggestions(text)
    assert [word.replacement for word in found] == [" " + w for w in english.suggest(text + " ")]


def test_spans_count_the_characters_as_given(model):
    text = unicodedata.normalize("NFD", "The 😀 café sees the piña")
    (word,) = model.suggestions(text, 1)
    assert (word.word, text[word.start :]) == ("piñata", "pin\u0303a")


@pytest.mark.parametrize("tokens", ["subword", "word", "char"])
@pytest.mark.parametrize("layout", ["lines", "stream"])
def test_any_trained_model_suggests(corpus, tokens, layout):
    model = ownword.train(corpus, tokens=tokens, layout=layout, epochs=4, hidden=48, seed=0)
    assert set(model.suggest("the cats ", 2)) == {"like", "see"}
    assert set(model.suggest("the dogs like the red river today.\nthe cat ", 2)) == {
        "likes",
        "sees",
    }


def test_probabilities_agree_with_scoring(corpus, monkeypatch):
    """Within a word, counts give way to the network: here they would rank all four alike."""
    monkeypatch.setattr(next_word, "_SURE", 2)
    model = ownword.train(corpus, tokens="char", epochs=4, hidden=48, seed=0)
    found = {word.word: word.probability for word in model.suggestions("The cats s", 4)}
    see, sees = (model.score(f"The cats {verb} the red river today.") for verb in ("see", "sees"))
    assert np.log(found["see"] / found["sees"]) == pytest.approx(see - sees, abs=1)
    assert found["see"] > 0.9


def test_a_lower_case_corpus_gets_no_capitals():
    model = ownword.train(text=[line.lower() for line in sentences(200)], epochs=2, hidden=16)
    assert model.suggest("", 1) == ["the"]


def test_training_can_be_given_the_words(tmp_path, corpus):
    (tmp_path / "words").write_text("CAT\ncats\nunseen\n")
    model = ownword.train(corpus, words=tmp_path / "words", epochs=1, hidden=16)
    assert set(model.suggest("the ", 9)) == {"cat", "cats", "unseen"}


def test_answers_depend_on_the_text_alone(english):
    rng, session, text = random.Random(0), english.session(), "so " * 372
    for _ in range(60):  # back and forth over the place where the network's window moves on
        text = text[:-3] if rng.random() < 0.3 else text + rng.choice(["we ", "go", ". ", "a"])
        found = session.suggestions(text)
        if rng.random() < 0.15:
            assert found == english.session().suggestions(text)


@pytest.mark.parametrize("words", [10, 10_000])
def test_a_key_costs_a_few_steps_however_long_the_text(english, steps, words):
    session, text = english.session(), "we went to the shop " * (words // 5)
    session.suggest(text)
    assert len(steps) < 300  # even to take in a pasted text
    typing = [text + "and then we came home"[:length] for length in range(22)]
    for typed in typing + typing[::-1] + [text[:-cut] for cut in range(1, 22)]:
        steps.clear()
        session.suggest(typed)
        assert len(steps) <= 4


def test_threads_can_share_a_session_or_have_their_own(english):
    texts = [line[:cut] for line in sentences(8) for cut in range(0, 30, 3)]
    expected = [english.suggestions(text) for text in texts]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(english.session().suggestions, texts)) == expected
        assert list(pool.map(lambda text: english.session().suggestions(text), texts)) == expected


def test_a_history_counts_for_more_on_a_line_that_sounds_like_it():
    history = History(np.array([LINE_START, 0, 1, 2] * 9, np.int32), strength=1)
    general = np.full(9, 1 / 9, np.float32)
    alike, unlike = ([LINE_START, word, 8, 1] for word in (2, 7))
    kept = [history.mix_into(general.copy(), line, general) for line in (alike, unlike)]
    assert 1 - kept[0] > 3 * (1 - kept[1])


def test_a_phrase_is_offered_only_with_confidence(english):
    phrase = english.phrase("thank you v")
    assert (phrase.word, phrase.start, phrase.end) == ("very much", 10, 11)
    assert english.phrase("I ") is None


@given(st.lists(st.integers(-2, 3), max_size=30), st.lists(st.integers(-2, 3), max_size=6))
def test_mixing_in_a_history_leaves_a_distribution(words, context):
    blend = np.full(5, 0.2, np.float32)
    history = History(np.array([LINE_START, *words], np.int32), strength=1)
    line = [LINE_START, *(word for word in context if word != LINE_START)]
    kept = history.mix_into(blend, line, general=blend.copy())
    assert blend.sum() == pytest.approx(1, abs=1e-5)
    assert blend[4] == pytest.approx(0.2 * kept)


@pytest.mark.parametrize(
    ("text", "k"), [("a", 0), ("a", 101), ("a", 1.5), (None, 5), ("\ud800 ", 5)]
)
def test_bad_requests_are_refused(english, text, k):
    with pytest.raises(OwnwordError):
        english.suggest(text, k)


def test_the_command_prints_words_or_json(english):
    assert run("suggest", "thank you v", "-k", 3).stdout.split() == english.suggest(
        "thank you v", 3
    )
    answer = json.loads(run("suggest", "thank you v", "--json").stdout)
    assert answer["suggestions"] == [vars(word) for word in english.suggestions("thank you v")]
    assert answer["phrase"]["word"] == "very much"


def test_the_command_answers_each_line_as_it_comes(english):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen([*COMMAND, "suggest", "-"], **pipes) as process:
        for typed in ("I wa", "I want ", ""):
            print(typed, file=process.stdin, flush=True)
            assert process.stdout.readline().split() == english.suggest(typed)
