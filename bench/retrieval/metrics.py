"""From answers to figures."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from bench.retrieval.sets import Group, Query


@dataclass(frozen=True)
class Answer:
    group: Group
    query: Query
    ranking: Sequence[str]
    """Distinct item ids, the best first."""
    confidence: float
    answerable: bool | None = None
    characters: int = 0


def distinct(ids: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(ids))


def recall(answers: Sequence[Answer], top: int | None) -> float:
    return _mean(_share(a.query.relevant, a.ranking[:top]) for a in answers)


def session_recall(answers: Sequence[Answer], top: int) -> float:
    def sessions(answer: Answer, ids: Sequence[str]) -> list[str]:
        return distinct(answer.group.items[item].parent for item in ids)

    return _mean(
        _share(sessions(a, a.query.relevant), sessions(a, a.ranking)[:top]) for a in answers
    )


def auroc(kept: Sequence[Answer], lost: Sequence[Answer]) -> float:
    gaps = np.subtract.outer([a.confidence for a in kept], [a.confidence for a in lost])
    return float((np.sign(gaps).mean() + 1) / 2)


def balanced_accuracy(kept: Sequence[Answer], lost: Sequence[Answer]) -> float | None:
    if kept[0].answerable is None:
        return None
    return (_mean(bool(a.answerable) for a in kept) + _mean(not a.answerable for a in lost)) / 2


def _share(wanted: Sequence[str], found: Sequence[str]) -> float:
    return len(set(wanted) & set(found)) / len(set(wanted))


def _mean(values: Iterable[float]) -> float:
    return float(np.mean(list(values)))
