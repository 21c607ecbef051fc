"""The records that stand outside documents, and runs."""

from neomodel import ArrayProperty, BooleanProperty, FloatProperty, IntegerProperty, StringProperty

from onefact.store.nodes.core import Record, Stored


class Memory(Record):
    memory_kind = StringProperty(required=True)
    subject = StringProperty()
    witness = StringProperty()
    keywords = ArrayProperty(StringProperty())


class Belief(Record):
    stated_confidence = FloatProperty()
    confidence = FloatProperty()
    keywords = ArrayProperty(StringProperty())


class Lesson(Record):
    trigger = StringProperty()
    keywords = ArrayProperty(StringProperty())


class Proposal(Record):
    proposal_kind = StringProperty(required=True)
    state = StringProperty()
    trigger = StringProperty()
    quote = StringProperty()


class Entity(Record):
    """Its text is its name."""

    aliases = ArrayProperty(StringProperty())
    merged_into = StringProperty()


class Summary(Record):
    pass


class Original(Record):
    title = StringProperty()


class JournalEntry(Record):
    task = StringProperty()
    done = StringProperty()
    decision = StringProperty()
    open = StringProperty()
    file = StringProperty(help_text="A digest of the path that it was imported from.")


class Gap(Record):
    since = StringProperty()
    until = StringProperty()


class WorkItem(Record):
    result = StringProperty()


class Run(Stored):
    __indexes__ = (("space", "owner", "started_at"), ("space", "unclosed_by"))
    owner = StringProperty(required=True)
    started_at = StringProperty(required=True)
    start_change = IntegerProperty(required=True)
    ended_at = StringProperty()
    captured_at = StringProperty()
    implicit = BooleanProperty()
    unclosed_by = StringProperty(help_text="Its owner, until it is captured.")
    closing = StringProperty()
    entry = StringProperty()
