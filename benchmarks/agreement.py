"""The vanishing gradient: how far each cell can carry a subject's number to its verb."""

import random

import numpy as np
import torch

import ownword
from ownword.networks.language import LanguageNetwork
from ownword.text.tokenizers import END

CELLS = {"rnn": "Elman", "gru": "GRU", "lstm": "LSTM"}
SEEDS = range(3)
# Phrases of three words between subject and verb: the most in training, and those in the tests.
SHORT, LONG = 2, 10
TESTED = [0, 1, 2, 3, 4, 6, 8, 10, 14, 20]
SETTINGS = {
    "tokens": "word",
    "layout": "lines",
    "hidden": 48,
    "unroll": 64,
    "batch": 16,
    "dropout": 0,
    "learning_rate": 0.01,
    "epochs": 2,
}
NOUNS = ["cat", "dog", "bird", "goat", "cook", "girl", "apple", "bean"]
LINKS = ["near", "behind", "beside", "with", "and"]


def sentence_pair(phrases, rng):
    """Such as "the cats who ate the apple near the dogs were full", and the same with "was"."""
    is_plural = rng.random() < 0.5
    words = ["the", rng.choice(NOUNS) + "s" * is_plural]
    for index in range(phrases):
        words += [rng.choice(LINKS)] if index else ["who", rng.choice(["ate", "saw", "hid"])]
        words += ["the", rng.choice(NOUNS) + rng.choice(["", "s"])]
    ending = rng.choice(["full", "happy", "late"])
    verbs = ["were", "was"] if is_plural else ["was", "were"]
    return [" ".join([*words, verb, ending]) for verb in verbs]


def distance(phrases):
    return 3 * phrases + 2 if phrases else 1


def gradient_size(network, tokenizer, sentences):
    """The gradient of the verb's loss at the subject's embedding: the median of its length."""
    ids = torch.tensor(np.array([[END, *tokenizer.encode(line)[:-1]] for line in sentences])).T
    embedded = []
    hook = network.embedding.register_forward_hook(lambda *call: embedded.append(call[-1]))
    features, _ = network(ids[:-1], network.initial_state(len(sentences)))
    hook.remove()
    loss = torch.nn.functional.cross_entropy(network.output(features[-1]), ids[-1], reduction="sum")
    (gradient,) = torch.autograd.grad(loss, embedded)  # (time, sentence, embedding)
    return gradient[2].double().norm(dim=1).median().item()


def measure(cell, most_phrases, seed):
    """For each tested distance: accuracy, and the gradient before and after training."""
    rng = random.Random(seed)
    lines = [sentence_pair(rng.randint(0, most_phrases), rng)[0] for _ in range(30_000)]
    model = ownword.train(text=lines, cell=cell, seed=seed, **SETTINGS)
    torch.manual_seed(seed)
    untrained, trained = LanguageNetwork(model.architecture), LanguageNetwork(model.architecture)
    trained.load_state_dict({name: torch.tensor(value) for name, value in model.weights.items()})
    for phrases in TESTED:
        right, wrong = zip(*(sentence_pair(phrases, rng) for _ in range(300)), strict=True)
        accuracy = np.mean(np.greater(model.score(right), model.score(wrong)))
        yield (
            100 * accuracy,
            *(gradient_size(n, model.tokenizer, right) for n in (untrained, trained)),
        )


def plot(short, long, path):
    from matplotlib.figure import Figure

    figure = Figure(figsize=(9, 6), layout="constrained")
    panels = [
        ("Gradient at the subject, before training", long, 1),
        (f"Gradient after training on up to {distance(LONG)} words", long, 2),
        (f"Right verb (%), trained on up to {distance(SHORT)} words", short, 0),
        (f"Right verb (%), trained on up to {distance(LONG)} words", long, 0),
    ]
    distances = [distance(phrases) for phrases in TESTED]
    for axes, (title, results, column) in zip(figure.subplots(2, 2).flat, panels, strict=True):
        for (cell, runs), marker in zip(results.items(), "os^", strict=True):
            values = runs[:, :, column]
            axes.plot(distances, np.median(values, axis=0), marker=marker, label=CELLS[cell])
            axes.fill_between(distances, values.min(axis=0), values.max(axis=0), alpha=0.15)
        axes.set(title=title, xlabel="Words from subject to verb")
        axes.set(**{"yscale": "log", "ylim": (1e-23, 10)} if column else {"ylim": (20, 103)})
    figure.axes[0].legend()
    figure.savefig(path, dpi=100, metadata={"Software": None})


def agreement(args):
    short, long = (
        {cell: np.array([list(measure(cell, most, seed)) for seed in SEEDS]) for cell in CELLS}
        for most in (SHORT, LONG)
    )
    plot(short, long, args.folder / "agreement.png")
    for cell, name in CELLS.items():
        for index, phrases in enumerate(TESTED):
            accuracy, before, after = np.median(long[cell][:, index], axis=0)
            yield {
                "Cell": name,
                "Distance": str(distance(phrases)),
                "Right, trained short": f"{np.median(short[cell][:, index, 0]):.0f}%",
                "Right, trained long": f"{accuracy:.0f}%",
                "Gradient before": f"{before:.0e}",
                "Gradient after": f"{after:.0e}",
            }
