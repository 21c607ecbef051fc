"""python -m bench.retrieval: prints the tables of docs/figures.md."""

import argparse
import sys
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from statistics import mean

from bench.retrieval import metrics, sets
from bench.retrieval.baselines import Bm25, Cosine
from bench.retrieval.metrics import Answer
from bench.retrieval.served import Served
from bench.rig import embedding_engine, own_home

METHODS = ("bm25", "vectors", "default", "rerank")
BUDGETS = (2000, 4000, 8000)
_ABSTAINING = ("xquad-de", "xquad-en")

Answers = dict[tuple[str, str], list[Answer]]
"""By set and method."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sets", nargs="+", choices=sets.NAMES, default=sets.NAMES)
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=METHODS)
    parser.add_argument("--budgets", nargs="*", type=int, default=BUDGETS)
    parser.add_argument("--every", type=int, default=1, help="ask only every nth question")
    parser.add_argument("--prefix", default="bench", help="of the spaces that it makes")
    options = parser.parse_args()
    own_home("retrieval")

    kept: Answers = defaultdict(list)
    lost: Answers = defaultdict(list)
    within: dict[int, list[Answer]] = defaultdict(list)
    engine = None
    if "vectors" in options.methods:
        engine = embedding_engine()
    for group in (group for name in options.sets for group in sets.load(name, options.every)):
        print(f"{group.name}…", file=sys.stderr)
        served = Served(group, options.prefix)
        askers = {"default": served.ask, "rerank": partial(served.ask, rerank=True)}
        askers |= {"bm25": Bm25(group).ask} | (
            {"vectors": Cosine(group, engine).ask} if engine else {}
        )
        for method in options.methods:
            kept[group.set, method] += askers[method](group.queries)
        for article, queries in group.removals().items() if group.set in _ABSTAINING else ():
            for method in options.methods:
                lost[group.set, method] += askers[method](queries, article)
        for budget in options.budgets if group.set == "locomo" else ():
            within[budget] += served.ask(group.queries, budget=budget)
        served.server.close()

    print("All questions\n")
    _print_table(options.methods, kept, lost, lambda answer: True)
    print("\nHeld-out questions\n")
    _print_table(options.methods, kept, lost, lambda answer: answer.query.held_out)
    if within:
        _print_budgets(within)


def _print_table(
    methods: Sequence[str], kept: Answers, lost: Answers, counts: Callable[[Answer], bool]
) -> None:
    rows: dict[str, list[float | None]] = defaultdict(list)
    for (name, method), answers in kept.items():
        found = list(filter(counts, answers))
        if name == "locomo":
            rows["locomo, turn recall@10"].append(metrics.recall(found, 10))
            rows["locomo, session recall@5"].append(metrics.session_recall(found, 5))
        else:
            top = 5 if name == "aws-docs" else 1
            rows[f"{name}, recall@{top}"].append(metrics.recall(found, top))
        if removed := list(filter(counts, lost[name, method])):
            others = list(filter(counts, answers[::2]))
            rows[f"{name}, abstention AUROC"].append(metrics.auroc(others, removed))
            rows[f"{name}, balanced accuracy"].append(metrics.balanced_accuracy(others, removed))
    print(f"| | {' | '.join(methods)} |\n|{'---|' * (len(methods) + 1)}")
    for label, values in rows.items():
        print(f"| {label} | {' | '.join('' if v is None else f'{v:.3f}' for v in values)} |")


def _print_budgets(within: dict[int, list[Answer]]) -> None:
    print("\n| Budget | Evidence recall | Mean reply | Longest | Saved |\n|---|---|---|---|---|")
    for budget, answers in within.items():
        whole = {a.group.name: a.group for a in answers}
        sizes = {n: sum(len(item.said) + 1 for item in g.items.values()) for n, g in whole.items()}
        saved = mean(1 - a.characters / sizes[a.group.name] for a in answers)
        lengths = [a.characters for a in answers]
        print(
            f"| {budget:,} | {metrics.recall(answers, None):.3f} | {mean(lengths):,.0f} "
            f"| {max(lengths):,} | {saved:.1%} |"
        )


if __name__ == "__main__":
    main()
