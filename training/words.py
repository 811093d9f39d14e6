"""Fits the linear model on hashed words."""

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.linear_model import LogisticRegression

from audit.judge import lexical
from audit.judge.tokens import Tokenizer
from audit.model.cards import GRADES
from training.corpus import Example

AGENT_WEIGHT = 2
"""Agents' cards are half of the corpus, and most of what the judge meets."""


def fit(examples: list[Example], tokenizer: Tokenizer) -> dict[str, np.ndarray]:
    found = [lexical.buckets(tokenizer.lines(example.body)) for example in examples]
    columns = np.concatenate(found)
    cards_with = np.bincount(columns, minlength=lexical.BUCKETS)
    rarity = (1 + np.log((1 + len(examples)) / (1 + cards_with))).astype(np.float32)
    values = np.concatenate([lexical.weighted(buckets, rarity) for buckets in found])
    features = csr_matrix((values, columns, np.cumsum([0, *map(len, found)])), (len(examples), lexical.BUCKETS))
    grades = [GRADES.index(example.grade) for example in examples]
    weights = [AGENT_WEIGHT if example.agent else 1 for example in examples]
    model = LogisticRegression(C=10, max_iter=300).fit(features, grades, weights)
    return {"lexical.weight": model.coef_.T, "lexical.bias": model.intercept_, "lexical.rarity": rarity}
