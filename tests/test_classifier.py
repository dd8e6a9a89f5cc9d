import json
import pickle
import signal

import numpy as np
import pytest
from conftest import CELLS, run
from intents import INTENTS, UNSEEN, save_table
from sklearn.metrics import log_loss
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import ownword
from ownword import Classification, OwnwordError
from ownword.classifier.calibration import held_out_loss, log_softmax
from ownword.classifier.evaluation import accuracy_of
from ownword.estimator import RecurrentClassifier

QUICK = {"epochs": 10, "hidden": 16}
ELSE = ["what is the capital of France", "I wonder if it will rain", "xq zzv", "", "你好"]


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    table = save_table(tmp_path_factory.mktemp("intents") / "t.csv", ["text", "label"], INTENTS)
    result = run("train-classifier", table, cwd=table.parent)
    assert "Starting from a model of English" in result.stderr
    return table.with_suffix(".ownword")


@pytest.fixture(scope="module")
def intents(path):
    return ownword.load(path)


def waves(count, seed):
    """Of any length. The label is whether the first feature rises."""
    rng = np.random.default_rng(seed)
    labels = rng.integers(2, size=count)
    ramps = [np.linspace(-1, 1, rng.integers(5, 20)) * (2 * label - 1) for label in labels]
    return [np.c_[1000 + ramp, rng.normal(size=len(ramp)), 0 * ramp] for ramp in ramps], labels


def test_unseen_requests_get_their_labels_however_they_are_typed(intents):
    texts, labels = map(list, zip(*UNSEEN, strict=True))
    assert intents.classify(texts) == labels
    assert intents.classify(f"  {text.upper()}?" for text in texts) == labels
    assert intents.classify(texts[0]) == labels[0]
    assert intents.classify([]) == []


def test_what_is_out_of_scope_is_none_of_these(intents):
    assert intents.classify(ELSE) == [None] * len(ELSE)
    assert None not in intents.classify(ELSE, threshold=0)


def test_probabilities_are_ranked_and_sum_to_one(intents):
    (result,) = intents.classifications("dim the lamp")
    values = list(result.probabilities.values())
    assert values == sorted(values, reverse=True)
    assert sum(values) == pytest.approx(1)
    assert result.probability == result.probabilities["lights"] > 0.8


def test_neighbours_never_change_a_result(intents):
    texts = [text for text, _ in INTENTS] + ELSE
    np.testing.assert_array_equal(intents.embed(texts), [intents.embed(text) for text in texts])


def test_calibration_recovers_a_known_temperature():
    rng = np.random.default_rng(0)
    true = 2 * rng.normal(size=(5000, 4))
    labels = (true + rng.gumbel(size=true.shape)).argmax(axis=1)
    loss, temperature = held_out_loss(3 * true, labels)
    assert temperature == pytest.approx(3, rel=0.08)
    assert loss == pytest.approx(log_loss(labels, np.exp(log_softmax(true))), abs=0.01)


def test_a_few_right_answers_do_not_make_it_certain():
    logits = 9.0 * np.eye(3)
    _, temperature = held_out_loss(logits, np.arange(3))
    assert 0.7 < np.exp(log_softmax(logits / temperature)).max() < 0.9


def test_accuracy_is_without_rejection_and_unknown_labels_are_out_of_scope():
    def result(label, nearest):
        return Classification(label, nearest, 0.75, 0.5, {"a": 0, "b": 0})

    results = [result("a", "a"), result(None, "a"), result("b", "b"), result(None, "b")]
    found = accuracy_of([*results, result(None, "a"), result("a", "a")], "aaaaxx")
    assert (found.accuracy, found.accuracy_with_rejection) == (0.5, 0.25)
    assert (found.out_of_scope_recall, found.calibration_error) == (0.5, 0.25)
    assert [(each.label, each.taken_for, each.count) for each in found.confusions] == [
        ("a", "b", 2)
    ]


def test_the_commands(path, tmp_path):
    (tmp_path / "lines.txt").write_text("call my doctor\n\nbring me juice\n")
    (tmp_path / "water").write_text("a file that happens to have this name")
    result = run("classify", "lines.txt", "water", "-", "-m", path, stdin="xq zzv", cwd=tmp_path)
    labels = [line.split("\t")[0] for line in result.stdout.splitlines()]
    assert labels == ["NA", "none of these", "drink", "drink", "none of these"]
    assert json.loads(run("classify", "xq zzv", "-m", path, "--json").stdout)["label"] is None

    table = save_table(tmp_path / "t.csv", ["text", "label"], [*UNSEEN, ("dim the lamp", "NA")])
    assert json.loads(run("evaluate", table, "-m", path, "--json").stdout)["accuracy"] == 0.9
    assert "1  NA taken for lights" in run("evaluate", table, "-m", path).stdout
    assert "3: NA, drink, lights" in run("info", path).stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["classify", "absent.txt"], "cannot read absent.txt"),
        (["classify", "hello.wav"], "hello.wav does not exist"),
        (["classify", "hi", "--threshold", "2"], "--threshold must be from 0 to 1"),
        (["respond", "hi"], "is a classifier; give a responder"),
        (["evaluate", "t.csv", "--keystrokes"], "--keystrokes does not apply to a classifier"),
    ],
)
def test_a_mistake_is_one_line(path, arguments, message):
    result = run(*arguments, "-m", path)
    assert result.returncode == 2
    assert message in result.stderr
    assert result.stderr.count("\n") == 1


@pytest.mark.parametrize(
    ("examples", "options", "message"),
    [
        ([("a", "x"), ("b", "x")], {}, 'every example has the label "x"'),
        ([("a", "x"), (np.ones((2, 2)), "y")], {}, "mix text and vectors"),
        ([(np.ones((2, 2)), "x"), (np.ones((2, 3)), "y")], {}, r"have \[2, 3\] features"),
        ([(np.full((2, 2), np.nan), "x"), (np.ones((2, 2)), "y")], {}, "NaN or infinity"),
        ([("a" * 100_001, "x"), ("b", "y")], {}, "over 100,000 characters"),
        (["ab", "cd"], {}, r"\(input, label\) pairs"),
        (INTENTS, {"pooling": "sum"}, "`pooling` must be one of"),
        (INTENTS, {"split": "train"}, "`split` goes with a table"),
    ],
)
def test_bad_examples_are_refused_before_training(examples, options, message):
    with pytest.raises(OwnwordError, match=message):
        ownword.train_classifier(examples, on_progress=pytest.fail, **options)


def test_other_languages_start_from_nothing(caplog):
    caplog.set_level("INFO")
    examples = [(f"{who}要{what}", what) for who in "我你他她" for what in ("喝水", "开灯")]
    assert ownword.train_classifier(examples, epochs=60).classify("我们要开灯") == "开灯"
    assert "not like English" in caplog.text


def test_any_language_model_can_be_the_base(model):
    examples = [("The cat likes the river", "one"), ("The cats like the river", "many")]
    trained = ownword.train_classifier(examples, base=model, epochs=80, bidirectional=True)
    assert trained.shape.hidden == model.architecture.hidden
    assert trained.classify("The cats like the garden", threshold=0) == "many"


@pytest.mark.parametrize("cell", CELLS)
def test_sequences_of_vectors(cell, tmp_path):
    examples = zip(*waves(80, seed=0), strict=True)
    ownword.train_classifier(examples, tmp_path / "m", cell=cell, epochs=40, hidden=16)
    loaded, (sequences, labels) = ownword.load(tmp_path / "m"), waves(30, seed=1)
    assert loaded.classify(sequences) == list(map(str, labels))
    assert loaded.classify(sequences[0].tolist()) == str(labels[0])
    with pytest.raises(OwnwordError, match="got vectors of 2 features; give 3"):
        loaded.classify(np.ones((4, 2)))


@pytest.mark.parametrize("when", [0.3, 0.85])  # before and after the held-out examples join
def test_a_resumed_run_equals_an_uninterrupted_one(tmp_path, when):
    def interrupt(progress):
        if progress.fraction >= when:
            signal.raise_signal(signal.SIGINT)

    path, whole = tmp_path / "m", ownword.train_classifier(INTENTS, **QUICK)
    ownword.train_classifier(INTENTS, path, on_progress=interrupt, **QUICK)
    assert not ownword.load(path).training.finished
    with pytest.raises(OwnwordError, match="had other examples"):
        ownword.train_classifier(INTENTS[1:], path, resume=True, **QUICK)
    resumed = ownword.train_classifier(INTENTS, path, resume=True, **QUICK)
    assert resumed.classifications(ELSE) == whole.classifications(ELSE)


def test_the_estimator_in_a_pipeline_and_in_cross_validation():
    texts, labels = zip(*INTENTS, strict=True)
    pipeline = make_pipeline(
        FunctionTransformer(np.char.upper), RecurrentClassifier(epochs=40, hidden=32)
    )
    assert cross_val_score(pipeline, np.array(texts), labels, cv=3).mean() > 0.6


def test_the_estimator_keeps_its_classes_and_survives_pickling():
    sequences, labels = waves(80, seed=0)
    rows = np.array([sequence[:5, 0] - sequence[0, 0] for sequence in sequences])
    labels = np.array([10, 2])[labels]  # as text, these sort the other way
    fitted = RecurrentClassifier(epochs=40, hidden=16).fit(rows, labels)
    assert fitted.score(rows, labels) > 0.95
    assert fitted.transform(rows).shape == (80, 16)
    copy = pickle.loads(pickle.dumps(fitted))
    np.testing.assert_array_equal(copy.predict_proba(rows), fitted.predict_proba(rows))


def test_random_letters_are_no_command(path):
    rng = np.random.default_rng(0)
    words = ["".join(map(chr, rng.integers(97, 123, size))) for size in [5, 4] * 100]
    labels = ownword.load(path).classify(
        list(map(" ".join, zip(words[::2], words[1::2], strict=True)))
    )
    assert labels.count(None) >= 98
