"""python -m bench.handover: prints the table of docs/handover.md."""

import argparse
import pkgutil
from collections import defaultdict
from contextlib import closing
from pathlib import Path

from bench import rig
from bench.handover import baselines
from bench.handover.plot import plot
from bench.handover.scoring import MEASURES, Scores
from bench.handover.served import Onefact
from bench.handover.world import play

SYSTEMS = {
    "flat log": baselines.FlatLog,
    "hand-kept index": baselines.HandKeptIndex,
    "linked graph": baselines.LinkedGraph,
    "hybrid search": baselines.HybridSearch,
    "onefact": Onefact,
}
CITING = {"always": 1.0, "half the time": 0.5, "never": 0.0}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--wordings", choices=("tuning", "held-out"), default="held-out")
    parser.add_argument("--seeds", nargs="+", type=int, default=range(101, 106))
    parser.add_argument("--budget", type=int, default=4_000)
    parser.add_argument("--system", action="append", default=[], metavar="MODULE:CLASS")
    parser.add_argument("--plot", type=Path, metavar="FILE.svg")
    options = parser.parse_args()
    rig.own_home("handover")
    systems = SYSTEMS | {name: pkgutil.resolve_name(name) for name in options.system}
    results = {citing: defaultdict(Scores) for citing in CITING}
    for citing, chance in CITING.items():
        for world in (play(seed, options.wordings, chance) for seed in options.seeds):
            for name, system in systems.items():
                with closing(system()) as memory:
                    for event in world.events:
                        memory.tell(event)
                    for asked in world.asked:
                        reply = memory.ask(asked.question, options.budget)
                        results[citing][name].add(world, asked, reply, options.budget)
    rows = [
        [
            citing,
            name,
            *(format(scores.mean(m), ",.0f" if m == "cost" else ".0%") for m in MEASURES),
        ]
        for citing, by_system in results.items()
        for name, scores in by_system.items()
    ]
    rig.table(["Writers cite", "System", *MEASURES.values()], rows)
    if options.plot:
        options.plot.write_text(plot(results), encoding="utf-8")


if __name__ == "__main__":
    main()
