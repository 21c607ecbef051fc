"""Puts the capabilities together into one service."""

from collections.abc import Mapping

from onefact.model.times import Clock, system_clock
from onefact.recall import setup as recall
from onefact.service.service import Service
from onefact.staleness.report import Worklists
from onefact.store.database import Database


def assemble(
    database: Database, settings: Mapping[str, str], clock: Clock = system_clock
) -> Service:
    """Extensions run in the order in which they are installed here."""
    service = Service(database, settings, clock)
    service.provide(Worklists, Worklists())
    recall.install(service)  # Its step indexes what the others put, so it comes after them.
    return service
