"""Fits the linear model on hashed words."""

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.linear_model import LogisticRegression

from audit.judge import lexical
from audit.model.cards import GRADES
from training.tune import Item


def fit(items: list[Item]) -> dict[str, np.ndarray]:
    found = [lexical.buckets(window.text) for window, _ in items]
    columns = np.concatenate(found)
    cards_with = np.bincount(columns, minlength=lexical.BUCKETS)
    rarity = (1 + np.log((1 + len(items)) / (1 + cards_with))).astype(np.float32)
    values = np.concatenate([lexical.weighted(buckets, rarity) for buckets in found])
    features = csr_matrix((values, columns, np.cumsum([0, *map(len, found)])), (len(items), lexical.BUCKETS))
    model = LogisticRegression(C=10, max_iter=300).fit(features, [GRADES.index(example.grade) for _, example in items])
    return {"lexical.weight": model.coef_.T, "lexical.bias": model.intercept_, "lexical.rarity": rarity}
