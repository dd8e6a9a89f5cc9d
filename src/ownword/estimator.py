"""The classifier as a scikit-learn estimator."""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ownword.api import train_classifier
from ownword.classifier.examples import label_of
from ownword.errors import require_extra
from ownword.networks.config import CellKind, Pooling

require_extra("sklearn")

from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.utils import check_consistent_length, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted


class RecurrentClassifier(ClassifierMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """`X` holds texts, recordings or arrays of shape (steps, features).

    The rows of a table of numbers are read as sequences with one feature. `predict` always
    chooses a class; `model_` is the `ownword.Classifier`, which can also reject and be saved.
    """

    def __init__(
        self,
        *,
        minutes: float | None = None,
        epochs: int | None = None,
        cell: CellKind | None = None,
        hidden: int | None = None,
        bidirectional: bool | None = None,
        pooling: Pooling | None = None,
        dropout: float | None = None,
        learning_rate: float | None = None,
        from_scratch: bool = False,
        random_state: int | None = None,
    ) -> None:
        self.minutes, self.epochs, self.cell, self.hidden = minutes, epochs, cell, hidden
        self.bidirectional, self.pooling, self.dropout = bidirectional, pooling, dropout
        self.learning_rate, self.from_scratch = learning_rate, from_scratch
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        inputs, y = _inputs(X), column_or_1d(y, warn=True)
        check_consistent_length(inputs, y)
        check_classification_targets(y)
        self.classes_ = np.unique(y)
        options = self.get_params()
        examples = zip(inputs, y.tolist(), strict=True)
        self.model_ = train_classifier(examples, seed=options.pop("random_state"), **options)
        return self

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        check_is_fitted(self)
        names = [label_of(each) for each in self.classes_.tolist()]
        results = self.model_.classifications(_inputs(X))
        return np.array([[each.probabilities.get(name, 0) for name in names] for each in results])

    def predict(self, X: Any) -> NDArray[Any]:
        best = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[best])

    def transform(self, X: Any) -> NDArray[np.float32]:
        """The encoder's vector for each input."""
        check_is_fitted(self)
        return self.model_.embed(_inputs(X))


def _inputs(X: Any) -> list[Any]:
    if hasattr(X, "toarray"):  # sparse
        X = X.toarray()
    if len(getattr(X, "shape", ())) == 2 or (len(X) and isinstance(next(iter(X)), list)):
        rows = [np.asarray(row) for row in (X if isinstance(X, list) else np.asarray(X))]
        if rows[0].dtype.kind in "OU" and rows[0].shape == (1,):  # one column of texts
            return [row.item() for row in rows]
        return [row.reshape(len(row), -1) for row in rows]
    return list(X)
