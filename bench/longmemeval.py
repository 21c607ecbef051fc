"""python -m bench.longmemeval FILE: retrieval recall on a file in LongMemEval's format.

Each question has a history of its own, which goes into a space that is deleted afterwards.
"""

import argparse
import json
import re
import shutil
from collections import defaultdict
from pathlib import Path
from statistics import mean

from bench import rig
from bench.retrieval import metrics
from bench.retrieval.served import Served
from bench.retrieval.sets import Group, Item, Query

HEADER = ["Type", "Questions", "Session recall@5", "All sessions@5", "Turn recall@10", "Not known"]
_DELETE = "mutation($name: String!) { spaceDelete(name: $name) { userErrors { message } } }"


def _group(case: dict) -> Group:
    items, relevant = {}, []
    history = (case[f"haystack_{name}"] for name in ("session_ids", "dates", "sessions"))
    for session, when, turns in zip(*history, strict=True):
        day = "-".join(re.findall(r"\d+", when)[:3])
        for number, turn in enumerate(turns):
            name = f"{session}/{number}"
            items[name] = Item(name, "", session, "", turn["content"], day, turn["role"])
            relevant += [name] * bool(turn.get("has_answer"))
    query = Query(case["question_id"], case["question"], tuple(relevant), held_out=True)
    return Group("longmemeval", "question", items, [query])


def _scores(case: dict) -> list[float | None]:
    group, prefix = _group(case), rig.fresh_space("longmemeval")
    served = Served(group, prefix)
    [answer] = served.ask(group.queries)
    served.server.query(_DELETE, name=f"{prefix}-{group.name}")
    served.server.close()
    shutil.rmtree(served.root)
    if case["question_id"].endswith("_abs"):
        return [None, None, None, not answer.answerable]
    sessions = metrics.distinct(group.items[item].parent for item in answer.ranking)[:5]
    found = mean(session in sessions for session in case["answer_session_ids"])
    turns = metrics.recall([answer], 10) if answer.query.relevant else None
    return [found, found == 1, turns, not answer.answerable]


def rows(cases: list[dict]) -> list[list[object]]:
    by_type = defaultdict(list)
    for case in cases:
        unanswerable = case["question_id"].endswith("_abs")
        by_type["abstention" if unanswerable else case["question_type"]].append(_scores(case))

    def shown(values: tuple[float | None, ...]) -> str:
        known = [float(value) for value in values if value is not None]
        return f"{mean(known):.3f}" if known else ""

    return [
        [name, len(scores), *map(shown, zip(*scores, strict=True))]
        for name, scores in sorted(by_type.items())
    ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--every", type=int, default=1, help="ask only every nth question")
    options = parser.parse_args()
    rig.own_home("longmemeval")
    rig.table(HEADER, rows(json.loads(options.file.read_bytes())[:: options.every]))
