import json

import pytest
from conftest import run
from intents import save_table, spelt_backwards

import ownword
from ownword import OwnwordError
from ownword.responder.evaluation import reply_scores

PAIRS = spelt_backwards(1500)
UNSEEN = [pair for pair in spelt_backwards(80, seed=1) if pair not in PAIRS]
SHORTHAND = [
    ("ty", "Thank you very much."),
    ("wtr pls", "Could I have some water, please?"),
    ("gn", "Good night!"),
    ("cld", "I am cold, Zoë."),
]


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    path = tmp_path_factory.mktemp("responder") / "digits.ownword"
    ownword.train_responder(PAIRS, output=path, epochs=8, hidden=48, dropout=0)
    return path


@pytest.fixture(scope="module")
def digits(path):
    return ownword.load(path)


@pytest.mark.parametrize("search", [{}, {"greedy": True}, {"beam": 50}])
def test_it_answers_unseen_requests_and_stops_by_itself(digits, search):
    assert digits.evaluate(UNSEEN, **search).exact > 0.9


def test_many_requests_get_what_each_would_alone(digits):
    requests = ["1 2 3", "", "4", "unknown 你好", "9 " * 40]
    assert digits.respond(requests) == [digits.respond(each) for each in requests]
    assert digits.respond(["1 2 3", " "]) == ["three two one", ""]
    assert digits.respond("1 2 3", max_tokens=2) == "three two"


def test_a_handful_of_pairs_is_learnt_by_heart(tmp_path):
    save_table(tmp_path / "short.csv", ["shorthand", "full text"], SHORTHAND)
    assert "none could be spared" in run("train-responder", "short.csv", cwd=tmp_path).stdout
    requests, replies = zip(*SHORTHAND, strict=True)
    lines = "\n".join(requests).title()
    result = run("respond", "-", "-m", "short.ownword", stdin=lines, cwd=tmp_path)
    assert tuple(result.stdout.splitlines()) == replies


def test_the_commands(path, tmp_path):
    result = run("respond", "4 2", "-m", path, "--json", "--greedy")
    assert json.loads(result.stdout) == {"text": "4 2", "reply": "two four"}
    (tmp_path / "a").write_text("1 2 3 4\n5 6\n")
    (tmp_path / "b").write_text("four three two one\nsix five\n")
    result = run("evaluate", "a", "b", "-m", path, "--json", cwd=tmp_path)
    assert json.loads(result.stdout)["bleu"] == pytest.approx(100)
    assert "encoder and decoder of 2x48" in run("info", path).stdout


def test_tokenised_targets_are_not_split_further():
    target = "the dog &apos;s ball is red ."
    scores = reply_scores(["the dog &apos;s ball is blue ."], [target])
    assert scores.tokenised
    assert scores.bleu == pytest.approx(100 * (6 / 7 * 4 / 6 * 3 / 5 * 2 / 4) ** 0.25)
    assert not reply_scores(["It is red."], ["It is red."]).tokenised


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"text": "1" * 4001}, "over 4,000 characters"),
        ({"text": "1", "beam": 0}, "`beam` must be from 1"),
        ({"text": "1", "beam": 2, "greedy": True}, "exclude each other"),
        ({"text": "1", "max_tokens": 0}, "`max_tokens` must be at least 1"),
    ],
)
def test_a_bad_request_is_refused(digits, options, message):
    with pytest.raises(OwnwordError, match=message):
        digits.respond(**options)


def test_a_large_set_holds_out_sources_that_it_never_learns():
    pairs = [(f"{number}", reply) for number in range(5000) for reply in "ab"]
    report = ownword.train_responder(pairs, epochs=1, hidden=8, tokens="char").training
    assert (report.examples, report.held_out) == (9900, 100)


def test_the_command_answers_a_table_or_a_file(digits, path, tmp_path):
    save_table(tmp_path / "table.csv", ["target", "source"], [("?", "1 2"), ("?", "3")])
    (tmp_path / "lines.txt").write_text("1 2\n3\n")
    for name in ("table.csv", "lines.txt"):
        replies = run("respond", name, "-m", path, cwd=tmp_path).stdout.splitlines()
        assert replies == digits.respond(["1 2", "3"])


@pytest.mark.parametrize(("epochs", "is_warned"), [(1, True), (150, False)])
def test_one_that_has_learnt_nothing_comes_with_a_warning(caplog, epochs, is_warned):
    ownword.train_responder(SHORTHAND, epochs=epochs, hidden=32)
    assert ("learnt next to nothing" in caplog.text) == is_warned
