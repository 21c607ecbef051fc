"""Puts the capabilities together into one service."""

from collections.abc import Mapping

from onefact.access import rates
from onefact.audit import setup as audit
from onefact.budgets.holding import hold_budgets
from onefact.entities import mentions
from onefact.history import expiry
from onefact.memories import setup as memories
from onefact.model.times import Clock, system_clock
from onefact.privacy import setup as privacy
from onefact.recall import setup as recall
from onefact.runs import journal
from onefact.service.service import Service
from onefact.staleness.report import Worklists
from onefact.store.database import Database


def assemble(
    database: Database, settings: Mapping[str, str], clock: Clock = system_clock
) -> Service:
    """Extensions run in the order in which they are installed here."""
    service = Service(database, settings, clock)
    service.provide(Worklists, Worklists())
    rates.install(service)
    privacy.install(service)
    expiry.install(service)
    service.extensions.steps.append(hold_budgets)
    service.extensions.readable_files.append(journal.readable_files)
    mentions.install(service)
    recall.install(service)
    memories.install(service)
    audit.install(service)
    return service
