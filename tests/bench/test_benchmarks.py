from contextlib import closing

import pytest

from bench import longmemeval
from bench.handover.baselines import FlatLog
from bench.handover.interface import Reply, Shown
from bench.handover.scoring import Scores
from bench.handover.world import play


def scored(world, answer):
    scores = Scores()
    for asked in world.asked:
        scores.add(world, asked, answer(asked), 4000)
    return scores


def test_a_seed_gives_the_same_months_however_often_writers_cite():
    always, never = play(1, "tuning", 1.0), play(1, "tuning", 0.0)
    assert [(e.day, e.text) for e in always.events] == [(e.day, e.text) for e in never.events]
    assert any(e.cites for e in always.events) and not any(e.cites for e in never.events)
    assert always.events != play(2, "tuning", 1.0).events


@pytest.mark.parametrize("seed", range(5))
def test_an_oracle_is_perfect_and_handing_over_everything_is_not(seed):
    world = play(seed, "tuning", 0.5)
    told = set()
    for event in world.events:
        assert told.issuperset(event.cites)
        told.add(event.id)

    def everything(warn):
        return lambda _: Reply([Shown(t, warn(s)) for t, s in world.statements.items()], 1)

    def three(scores):
        return [scores.mean(measure) for measure in ("current", "outdated", "false_alarm")]

    assert three(scored(world, everything(lambda s: not world.is_sound(s)))) == [1, 0, 0]
    assert three(scored(world, everything(lambda s: True))) == [1, 0, 1]
    assert scored(world, everything(lambda s: False)).mean("outdated") > 0.3
    with closing(FlatLog()) as log:
        for event in world.events:
            log.tell(event)
        assert scored(world, lambda asked: log.ask(asked.question, 4000)).mean("gap") == 1


def case(name, kind, question, answers):
    said = {
        "bike": "I bought a green bicycle for the commute.",
        "moved": "I live in Ulm now, in a flat by the river.",
        "moved-again": "I no longer live in Ulm: I have moved to Bonn.",
    }
    return {
        "question_id": name,
        "question_type": kind,
        "question": question,
        "answer_session_ids": answers,
        "haystack_session_ids": list(said),
        "haystack_dates": [f"2023/05/2{n} (Sat) 02:21" for n in range(3)],
        "haystack_sessions": [
            [
                {"role": "user", "content": text, "has_answer": session in answers},
                {"role": "assistant", "content": "Noted.\n\n1. Thank you."},
            ]
            for session, text in said.items()
        ],
    }


def test_the_longmemeval_runner_reports_by_type(cli, monkeypatch, tmp_path):
    for name, value in (cli.env | {"ONEFACT_HOME": str(tmp_path)}).items():
        monkeypatch.setenv(name, value)
    cases = [
        case("1", "single-session-user", "Which bicycle have I bought?", ["bike"]),
        case("2", "knowledge-update", "Do I live in Ulm?", ["moved", "moved-again", "lost"]),
        case("3_abs", "single-session-user", "What is my parrot called?", ["none"]),
    ]
    assert [row[:5] for row in longmemeval.rows(cases[:2])] == [
        ["knowledge-update", 1, "0.667", "0.000", "1.000"],
        ["single-session-user", 1, "1.000", "1.000", "1.000"],
    ]
    assert longmemeval.rows(cases[2:]) == [["abstention", 1, "", "", "", "1.000"]]
