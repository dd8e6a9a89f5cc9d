"""Slots from marked tables and from templates, their values, and negated commands."""

import csv
import json
import pickle
from itertools import product
from pathlib import Path
from random import Random

import numpy as np
import pytest
import torch
from conftest import run
from speech import save_wav, whistled

import ownword
from ownword import OwnwordError, Slot
from ownword.classifier.hearing import without_noise
from ownword.classifier.slots.grammar import grammar_in
from ownword.classifier.slots.markup import unmarked
from ownword.classifier.slots.negation import Negations
from ownword.classifier.slots.tagging import best_tags, forbidden_moves
from ownword.classifier.slots.values import duration_of, kinds_of, number_of, time_of
from ownword.networks.crf import crf_loss

SENTENCES = Path(__file__).parent.parent / "examples/sentences.yaml"


def marked(count, seed=0):
    pick = Random(seed).choice
    for _ in range(count):
        number = pick(["two", "five", "ten", "twenty", "3", "15"])
        length = f"[{number} {pick(['minutes', 'seconds', 'hours'])}](duration)"
        song = f"[{pick(['hey jude', 'seven years', 'café del mar', 'let it be', 'help'])}](song)"
        yield pick([f"set a timer for {length}", f"{length} timer please"]), "timer"
        yield pick([f"play {song}", f"put {song} on for {length}"]), "music"


@pytest.fixture(scope="module")
def tagger(tmp_path_factory):
    path = tmp_path_factory.mktemp("slots") / "tagger.ownword"
    ownword.train_classifier(list(marked(100)), path, hidden=24, epochs=12)
    return path


def values(result):
    return {slot.name: slot.value for slot in result.slots}


def test_a_slot_has_its_text_span_and_value(tagger):
    text = "Put  Café del Mar on, for TEN minutes!"
    (result,) = ownword.load(tagger).classifications(text)
    assert (result.label, result.slots) == (
        "music",
        [
            Slot("song", "Café del Mar", "Café del Mar", 5, 17),
            Slot("duration", "TEN minutes", 600, 26, 37),
        ],
    )
    assert values(ownword.load(tagger).classifications("play seven years")[0]) == {
        "song": "seven years"
    }


def test_results_are_the_same_alone_among_others_and_after_pickling(tagger):
    model, texts = (
        ownword.load(tagger),
        ["play help", "", "?", "five hours timer please", "日本 😀"],
    )
    alone = [model.classifications(text)[0] for text in texts]
    assert alone == pickle.loads(pickle.dumps(model)).classifications(texts)
    assert [each.label for each in alone[:4]] == ["music", None, None, "timer"]


def test_the_commands_print_slots_and_score_exact_spans(tagger, tmp_path):
    (slot,) = json.loads(run("classify", "set a timer for 3 hours", "-m", tagger, "--json").stdout)[
        "slots"
    ]
    assert slot == {"name": "duration", "text": "3 hours", "value": 10800, "start": 16, "end": 23}
    rows = [
        ("play [help](song)", "music"),
        ("play [let it](song) be", "music"),
        ("play [help](song)", "timer"),
    ]
    with (table := tmp_path / "test.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("text", "label"), *rows])
    figures = json.loads(run("evaluate", table, "-m", tagger, "--json").stdout)
    assert (figures["slot_f1"], figures["exact"]) == pytest.approx((2 / 3, 1 / 3))
    assert run("classify", table, "-m", tagger).stdout.splitlines()[0].endswith("\tsong=help")


def test_only_a_mark_is_taken_for_a_slot():
    for text in ["C[C@@H](O)C", "see [this](https://example.com)", "a [note] (aside)"]:
        assert unmarked(text) == (text, [])
    assert unmarked("à [ six ](time).") == ("à  six .", [Slot("time", "six", "six", 3, 6)])
    with pytest.raises(OwnwordError, match="example 2 has a slot that is marked wrongly"):
        ownword.train_classifier([("[a](b)", "x"), ("at [six](time", "y")])


def test_the_crf_and_viterbi_agree_with_trying_every_path():
    torch.manual_seed(0)
    emissions, moves = torch.randn(4, 1, 5), torch.randn(5, 5) + torch.tensor(forbidden_moves(5))
    paths = torch.tensor(list(product(range(5), repeat=3))).T
    tags, lengths = torch.cat([paths, paths[:1]]), torch.full([125], 3)  # the last step is padding
    nats = crf_loss(emissions.expand(4, 125, 5), moves, tags, lengths)
    assert (-nats).exp().sum().item() == pytest.approx(1, abs=1e-4)
    assert best_tags(emissions[:3, 0].numpy(), moves.numpy()) == paths[:, nats.argmin()].tolist()


@pytest.mark.parametrize(
    ("parse", "cases"),
    [
        (
            number_of,
            {"twenty-one": 21, "2.5": 2.5, "minus five": -5, "a hundred": 100, "1,000": 1000},
        ),
        (number_of, {"50%": 50, "two and a half": 2.5, "one two": None, "many": None}),
        (
            duration_of,
            {"half an hour": 1800, "an hour and a half": 5400, "two and a half hours": 9000},
        ),
        (duration_of, {"twenty second": 20, "10-minute": 600, "one hour and thirty minutes": 5400}),
        (duration_of, {"a quarter of an hour": 900, "one second": 1, "ten": None, "7:30": None}),
        (time_of, {"seven thirty pm": "19:30", "7.30 p.m.": "19:30", "quarter to five": "04:45"}),
        (
            time_of,
            {"twelve am": "00:00", "noon": "12:00", "six oh five am": "06:05", "25:00": None},
        ),
        (time_of, {"half past six in the evening": "18:30", "ten o'clock": "10:00", "soon": None}),
    ],
)
def test_values(parse, cases):
    assert {text: parse(text) for text in cases} == cases


def test_a_slots_kind_comes_from_its_examples_or_its_name():
    assert kinds_of("rating", ["one", "5", "top"]) == ["number"]
    assert kinds_of("song", ["1999", "help", "let it be", "yesterday"]) == []
    assert kinds_of("startTime", ["teatime"]) == ["time", "duration"]


@pytest.mark.parametrize("is_strict", [False, True])
def test_a_negated_command_is_refused_unless_it_was_taught(is_strict):
    taught = [("unlock the door", [], "unlock"), ("don't turn on the lights", [], "dark")]
    negations = Negations.learn(taught, is_strict=is_strict)
    for opening in [
        "Don’t",
        "dont",
        "do not ever",
        "Never",
        "I don't want you to",
        "no need to",
        "please do not",
    ]:
        assert negations.forbid(f"{opening} unlock the door", [], "unlock"), opening
    assert negations.forbid("I didn't say unlock the door", [], "unlock")
    assert negations.forbid("don't turn off the lights", [], "dark")
    assert not negations.forbid("please don't turn on the lamp", [], "dark")
    assert not negations.forbid("unlock the notebook", [], "unlock")
    assert negations.forbid("lock the door", [], "unlock") == is_strict
    assert negations.forbid("the door is not opening", [], "unlock") == is_strict


def test_a_negation_in_a_title_is_part_of_it(tagger):
    model, text = ownword.load(tagger), "play don't stop"
    assert model.classify(["play help", "don't play help"]) == ["music", None]
    assert not model.negations.forbid(text, [Slot("song", text[5:], text[5:], 5, 15)], "music")
    assert model.negations.forbid(text[5:], [Slot("song", text[5:], text[5:], 0, 10)], "music")


def test_templates_match_exactly_and_the_network_catches_the_rest(tmp_path):
    ownword.train_classifier(SENTENCES, tmp_path / "model", epochs=3)
    model = ownword.load(tmp_path / "model")
    assert b"echo" not in json.dumps(model.grammar.templates).encode()
    exact, loose, misheard, unlisted = model.classifications(
        [
            "Turn off the sitting room lights.",
            "could you put the bedroom lamp on for me",
            "switch on the kitchin light",
            "turn on the garage light",
        ]
    )
    assert (exact.label, exact.is_exact, exact.fit) == ("SwitchLight", True, 1)
    assert exact.slots[1] == Slot("room", "sitting room", "lounge", 13, 25)
    assert (loose.label, loose.is_exact, values(loose)) == (
        "SwitchLight",
        False,
        {"room": "bedroom", "state": "on"},
    )
    assert (values(misheard)["room"], values(unlisted).get("room")) == ("kitchen", None)
    assert values(model.classifications("set the heating to twenty one")[0]) == {"temperature": 21}
    strangers = [
        "what is the capital of Peru",
        "I had a lovely day",
        "don't unlock the door",
        "lock the door",
    ]
    assert model.classify(strangers) == [None] * 4


def test_templates_that_set_different_values_must_not_tie(tmp_path):
    (path := tmp_path / "a.yaml").write_text(
        "intents:\n  Fan:\n    data:\n"
        "      - {sentences: [fan faster], slots: {speed: 2}}\n"
        "      - {sentences: [fan slower], slots: {speed: 1}}\n"
        "  Name:\n    data: [{sentences: ['{name} on'], lists: {name: {wildcard: true}}}]\n"
    )
    grammar = grammar_in(path)
    assert grammar.match("Fan slower!").slots == [Slot("speed", "", 1, None, None)]
    assert values(grammar.resolved("a bit faster fan", "Fan", [])) == {"speed": 2}
    assert grammar.resolved("the fan", "Fan", []).likeness == 0
    assert (grammar.match("lamp on").label, grammar.match("don't turn the lamp on")) == (
        "Name",
        None,
    )


def test_home_assistants_own_lists_need_no_definition_and_a_context_is_never_guessed(tmp_path):
    (path := tmp_path / "a.yaml").write_text(
        "intents:\n  On: {data: [{sentences: ['turn on <name> in {area}']}]}\n"
        "  Off: {data: [{sentences: [lights off], requires_context: {area: {slot: true}}}]}\n"
    )
    grammar = grammar_in(path)
    assert values(grammar.match("turn on the fan in hall")) == {"name": "fan", "area": "hall"}
    assert (grammar.match("lights off"), grammar.resolved("lights off", "Off", []).likeness) == (
        None,
        0,
    )


def test_words_made_of_clatter_are_dropped_but_never_a_negation():
    assert without_noise("Oh. A large tea. Thank you.", [0, 2, 4]) == "A large tea."
    assert without_noise("A large tea. No.", [3]) == "A large tea. No."
    assert without_noise("Tea.", [0]) == "Tea."


def test_a_text_model_hears_recordings_with_a_voice(base, parakeet, tmp_path):
    (path := tmp_path / "a.yml").write_text(
        "intents: {Paint: {data: [{sentences: ['black {colour}']}]}}\n"
        "lists: {colour: {values: [red, blue]}}"
    )
    model = ownword.train_classifier(path, tmp_path / "model", hidden=8, epochs=1)
    (result,) = model.classifications(whistled("black blue"), voice=base)
    assert (result.text, result.label, values(result)) == (
        "Black blue.",
        "Paint",
        {"colour": "blue"},
    )
    clip = save_wav(tmp_path / "clips/a.wav", whistled("black red"))
    result = run(
        "classify", clip, "black blue", "-m", tmp_path / "model", "--recogniser", parakeet, "--json"
    )
    heard, typed = map(json.loads, result.stdout.splitlines())
    assert (heard["file"], heard["slots"][0]["value"], typed["label"]) == (
        str(clip),
        "red",
        "Paint",
    )
    assert model.evaluate([(clip, "Paint")], voice=base).accuracy == 1
    assert np.shape(model.embed("black red")) == (8,)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("the {room} light[s] {state}", "the {rom} light", "line 7: there is no list called rom"),
        ("[front] door", "[front door", "line 22: its [ and ] do not pair up"),
        ("[front] door", "<door>", "line 22: the rule <door> is not in expansion_rules"),
        ("- unlock the", "- {room} unlock the", "line 22: "),
        (
            "      - sentences:\n          - unlock",
            "      - sentence:\n          - unlock",
            "line 21: nothing here is called sentence",
        ),
        ("  UnlockDoor", "  SetHeating", "line 19: SetHeating is given twice"),
        ("[front] door", "{9..1:n}", "line 22: its range is empty"),
        ("out: lounge", "context: 3", "line 33: there should be names with colons"),
        ("from: 10", "from: 40", "line 34: a range needs whole numbers"),
        ("    values: [on, off]", "\tvalues: [on, off]", "line 27: "),
        ("values: [on, off]", "values: on", "line 27: there should be a list, and there is a text"),
        ("language: en", "expansion_rules: {a: <a>}\nintents2: 1", None),
    ],
)
def test_a_bad_file_gets_its_line_and_cause(tmp_path, old, new, message):
    text = SENTENCES.read_text().replace(old, new)
    (path := tmp_path / "a.yaml").write_text(text if message else text.replace("[front]", "<a>"))
    with pytest.raises(OwnwordError) as error:
        grammar_in(path)
    assert f"a.yaml, {message or 'line 23: the rule <a> refers to itself'}" in str(error.value)


def test_a_file_as_people_save_it_means_the_same(tmp_path):
    text = SENTENCES.read_text().replace("- bedroom", "- bedroom\n      - 101\n      - no")
    (path := tmp_path / "a.YAML").write_bytes(text.replace("\n ", "\r\n\xa0").encode("utf-16"))
    found = [values(grammar_in(path).match(f"turn on the {room} light")) for room in (101, "no")]
    assert found == [{"state": "on", "room": 101}, {"state": "on", "room": "no"}]
