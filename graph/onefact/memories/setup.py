"""Joins memories to the service."""

from functools import partial

from onefact.memories.beliefs import reweigh
from onefact.memories.readable import readable_files
from onefact.memories.relating import relate
from onefact.recall.vectors import Vectors
from onefact.service.service import Service


def install(service: Service) -> None:
    service.extensions.steps.append(reweigh)
    service.extensions.readable_files.append(readable_files)
    service.get(Vectors).listeners.append(partial(relate, service))
