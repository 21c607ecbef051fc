"""Puts the capabilities together into one service."""

from collections.abc import Mapping

from onefact.model.times import Clock, system_clock
from onefact.service.service import Service
from onefact.staleness.report import Worklists
from onefact.store.database import Database


def assemble(
    database: Database, settings: Mapping[str, str], clock: Clock = system_clock
) -> Service:
    """Extensions run in the order in which they are installed here."""
    service = Service(database, settings, clock)
    service.provide(Worklists, Worklists())
    return service
