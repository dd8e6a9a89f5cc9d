"""Two usual ways to classify short texts. Each returns a function from texts to labels."""

import re
from random import Random

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline, make_union
from sklearn.svm import LinearSVC


def svm(examples, _):
    words = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True)
    letters = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True)
    pipeline = make_pipeline(make_union(words, letters), LinearSVC())
    return pipeline.fit(*zip(*examples, strict=True)).predict


def fast_text(examples, folder):
    import fasttext

    def split(text):
        return " ".join(re.findall(r"\w+|\S", text.lower()))

    # It learns in the order of the file, so the labels must be mixed.
    mixed = Random(0).sample(examples, len(examples))
    lines = (f"__label__{label} {split(text)}\n" for text, label in mixed)
    (folder / "fasttext.txt").write_text("".join(lines), encoding="utf-8")
    model = fasttext.train_supervised(
        str(folder / "fasttext.txt"), epoch=50, lr=0.5, wordNgrams=2, thread=2, verbose=0
    )

    def predict(texts):
        labels, _ = model.predict([split(text) for text in texts])
        return [best.removeprefix("__label__") for (best,) in labels]

    return predict
