"""The bundled model, and the recipe that makes it."""

import random

import numpy as np
from cleaning import cleaned
from conftest import run
from mixing import mixed
from offensive import CRUDE, OFFENSIVE
from vocabulary import care_words, vocabulary

from ownword.language.model import ENGLISH

HOMOPHONES = """
    the apple and pear|pair salad
    I bought a new pair|pear of shoes
    I can't hear|here you
    please come here|hear now
    they left their|there coats at home
    is there|their any milk left
    I think they're|their coming tomorrow
    thank you for your|you're help
    I know you're|your busy
    I ate too|two much
    I have two|too brothers
    I want to|too go home
    it's too late to buy|by tickets
    can you write|right it down
    turn right|write at the corner
    the weather|whether is nice today
    I don't know whether|weather to go
    would you like a piece|peace of cake
    I need some peace|piece and quiet
    see you next week|weak
    my legs feel weak|week
    nice to meet|meat you
    I don't eat meat|meet
    we swam in the sea|see
    my son|sun is at school
    the sun|son is shining
    I read the whole|hole book
    there is a hole|whole in my sock
    please wait|weight for me
    I have lost weight|wait
    what should I wear|where today
    I need a break|brake
    it took an hour|our
    I knew|new it would rain
    she won|one the game
    add a cup of flour|flower
    the plane|plain has landed
    I got a letter in the mail|male
    the house is for sale|sail
    my throat is sore|soar
"""


def test_it_fits_in_the_package():
    assert ENGLISH.stat().st_size <= 20_000_000


def test_scores_tell_homophones_apart(english):
    lines = [line.split() for line in HOMOPHONES.strip().split("\n")]
    right, wrong = (
        [" ".join(word.split("|")[side] for word in line) for line in lines] for side in (0, -1)
    )
    is_better = np.greater(english.score(right), english.score(wrong))
    assert [line for line, better in zip(right, is_better, strict=True) if not better] == []


def test_it_knows_no_offensive_word_to_suggest(english):
    words = set(english.lexicon.words) - {"spastic", "af"}  # as in palsy; atrial fibrillation
    assert not [word for word in words if OFFENSIVE.search(word) or CRUDE.fullmatch(word)]
    for typed, word in [("what the fuc", "fuck"), ("oh shi", "shit"), ("you bitc", "bitch")]:
        assert word not in english.suggest(typed, 100)


def test_it_knows_no_common_misspelling(english):
    typos = {"recieve", "definately", "seperate", "wierd", "untill", "alot", "dont", "im", "teh"}
    typos |= {"couldn", "didn", "ve", "ll", "ths", "thankyou", "canterville", "definetly"}
    assert not typos & set(english.lexicon.words)


def test_it_has_plain_words_for_care(english):
    assert {"catheter", "bedpan", "toilet", "pee", "breast", "penis"} <= set(english.lexicon.words)


def test_words_of_care_are_offered_by_the_fifth_letter(english):
    def is_offered(word):
        typed = (f"I need {word[:count].lower()}" for count in range(1, 6))
        return any(word.lower() in map(str.lower, english.suggest(text)) for text in typed)

    assert len(words := list(care_words())) > 2500
    assert np.mean([is_offered(word) for word in words[::5]]) > 0.95  # over five begin "neuro"
    assert all(map(is_offered, ["riluzole", "CPAP", "MND", "mg", "nebuliser", "nebulizer"]))


def test_no_stock_character_crowds_the_suggestions(english):
    assert "Tom" not in english.suggest("", 30) + english.suggest("I told ", 5)


def test_it_is_the_default_for_every_text_command():
    assert run("generate", "Thank yo", "--greedy").stdout.startswith("Thank you")
    assert float(run("score", "-", stdin="Thank you.").stdout.split()[0]) > -9
    assert "LSTM" in run("info").stdout


def test_the_recipe_corrects_the_skews_of_its_sources():
    sources = {
        "tatoeba": [f"Tom has {count} cats." for count in range(200)],
        "tatoeba_wide": ["I like London because it is big."] * 20,
        "meetings": ["Thank you.", "It is big.", *["Good. Thank you."] * 50],
        "chitchat": ["i dont like london", "that is shit"] * 9 + ["becuase it is big"],
        "aac": ["I like it."],
    }
    chance = random.Random(0)
    lines = list(mixed(cleaned(sources, chance), chance))
    assert sum("Tom" in line for line in lines) < 10
    assert lines.count("Thank you.") > 5 * lines.count("It is big.")
    assert "I don't like London" in lines
    assert not any("shit" in line or "becuase" in line for line in lines)
    words = set(vocabulary(sources, "\n".join(lines), {"london", "because", "shit"}))
    assert {"London", "because"} <= words
    assert not {"becuase", "dont", "shit"} & words
