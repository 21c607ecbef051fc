"""The kinds of record, and how much each can be trusted."""

from enum import StrEnum


class Kind(StrEnum):
    """A record's kind. The value is also its label in Neo4j."""

    DOCUMENT = "Document"
    FRONT_MATTER = "FrontMatter"
    SECTION = "Section"
    FACT = "Fact"
    MEMORY = "Memory"
    BELIEF = "Belief"
    LESSON = "Lesson"
    REFERENCE = "Reference"
    SUMMARY = "Summary"
    ORIGINAL = "Original"
    JOURNAL_ENTRY = "JournalEntry"
    GAP = "Gap"
    WORK_ITEM = "WorkItem"
    ENTITY = "Entity"
    PROPOSAL = "Proposal"


PART_KINDS = frozenset({Kind.FRONT_MATTER, Kind.SECTION, Kind.FACT})


class Freshness(StrEnum):
    FRESH = "FRESH"
    SUSPECT = "SUSPECT"
    STALE = "STALE"
