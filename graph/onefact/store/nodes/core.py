"""Spaces, keys, documents and their parts, changes and findings.

neomodel declares single-property indexes only, so `__indexes__` and `__unique__` list the others.
"""

from neomodel import (
    ArrayProperty,
    BooleanProperty,
    FloatProperty,
    IntegerProperty,
    StringProperty,
    StructuredNode,
)


class Migration(StructuredNode):
    number = IntegerProperty(unique_index=True, required=True)


class Space(StructuredNode):
    """A wall. Writing to this node is the space's lock."""

    __indexes__ = (("confidential",),)

    name = StringProperty(unique_index=True, required=True)
    change = IntegerProperty(required=True)
    epoch = StringProperty(required=True)
    settings = StringProperty()
    next_expiry = StringProperty()
    embedder = StringProperty()
    restoring = BooleanProperty(help_text="A restore has begun and not ended.")
    confidential = BooleanProperty(help_text="As in its settings, where an index can find it.")
    audited = IntegerProperty(help_text="The change up to which it was audited.")
    audited_in_part = BooleanProperty(help_text="A model was missing then.")
    checked = IntegerProperty(help_text="The change up to which the models read API writes.")


class Key(StructuredNode):
    __indexes__ = (("parent",),)

    parent = StringProperty(help_text="For a sign-in: the hash of the key whose rights it has.")
    once = BooleanProperty(help_text="A sign-in link that has not been used.")
    hash = StringProperty(unique_index=True, required=True)
    owner = StringProperty(required=True)
    spaces = ArrayProperty(StringProperty())
    roles = ArrayProperty(StringProperty())
    local = BooleanProperty()
    created_at = StringProperty(required=True)
    expires_at = StringProperty()


class Stored(StructuredNode):
    """Whatever belongs to one space and is exported with it. `uid` is `space/id`."""

    uid = StringProperty(unique_index=True, required=True)
    space = StringProperty(required=True)


class Owner(Stored):
    name = StringProperty(required=True)


class Record(Stored):
    __indexes__: tuple[tuple[str, ...], ...] = (
        ("space", "ref"),
        ("space", "statement"),
        ("space", "kind", "valid_from"),
        ("space", "kind", "owner", "valid_from"),
        ("space", "due"),
    )
    kind = StringProperty(required=True)
    ref = StringProperty(required=True)
    name = StringProperty()
    text = StringProperty(required=True)
    fingerprint = StringProperty(required=True)
    owner = StringProperty(required=True)
    version = IntegerProperty(required=True)
    author = StringProperty(required=True)
    reason = StringProperty()
    valid_from = StringProperty(required=True)
    recorded_at = StringProperty(required=True)
    change = IntegerProperty(required=True)
    created_change = IntegerProperty(required=True)
    edited_in_doubt = BooleanProperty()
    stale_since = StringProperty()
    stale_change = IntegerProperty()
    statement = StringProperty()
    expires = StringProperty()
    due = StringProperty()
    expired = BooleanProperty()
    erased = BooleanProperty()


class Stale(Record):
    __indexes__ = (("space",), ("space", "stale_change"))


class Suspect(Record):
    pass


class Retired(Record):
    __indexes__ = (("space", "return_key"),)
    return_key = StringProperty()


class Document(Record):
    __unique__ = (("space", "path_key"),)
    __indexes__ = (
        ("space", "stem"),
        ("space", "path"),
        ("space", "file_path"),
        ("space", "folder"),
        ("space", "listed_in"),
        ("space", "load_for"),
    )
    path = StringProperty(required=True)
    path_key = StringProperty()
    stem = StringProperty(required=True)
    title = StringProperty()
    when = StringProperty()
    area = StringProperty()
    keywords = ArrayProperty(StringProperty())
    aliases = ArrayProperty(StringProperty())
    former_paths = ArrayProperty(StringProperty())
    encoding = StringProperty()
    superseded = StringProperty()
    archived = BooleanProperty(help_text="By itself (`put_away`), or with its area.")
    put_away = BooleanProperty()
    listed_in = StringProperty(help_text="Its area, while it is in the index.")
    load = StringProperty()
    load_all = BooleanProperty()
    load_for = StringProperty(help_text="The owner whose briefing holds it, or `*`.")
    trigger = StringProperty()
    status = StringProperty()
    lead = StringProperty(help_text="Its first sentence, where it has no `when`.")
    part_ids = ArrayProperty(StringProperty())
    part_starts = ArrayProperty(IntegerProperty())
    folder = StringProperty()
    file_path = StringProperty()
    file_hash = StringProperty()
    file_version = IntegerProperty()


class FrontMatter(Record):
    document = StringProperty(required=True)


class Section(Record):
    document = StringProperty(required=True)
    chain = ArrayProperty(StringProperty())
    anchor = StringProperty()
    html_anchors = ArrayProperty(StringProperty())
    provenance = ArrayProperty(StringProperty())


class Fact(Record):
    __unique__ = (("space", "claim"),)
    document = StringProperty(required=True)
    chain = ArrayProperty(StringProperty())
    key = StringProperty()
    claim = StringProperty()
    identity = StringProperty()
    dated = StringProperty()
    provenance = ArrayProperty(StringProperty())


class Reference(Record):
    observed = StringProperty()
    first_observed = StringProperty()
    line = IntegerProperty()


class Revision(Stored):
    """An earlier version of a record, with the properties that the record had then."""

    record = StringProperty(required=True)
    version = IntegerProperty(required=True)
    text = StringProperty(required=True)
    fingerprint = StringProperty(required=True)


class Name(Stored):
    """Finds a document by an alias or a former path."""

    __indexes__ = (("space", "stem"),)
    stem = StringProperty(required=True)


class Area(Stored):
    """Counts one owner's documents in one area's index, so that a briefing need not."""

    name = StringProperty(required=True)
    owner = StringProperty(required=True)
    documents = IntegerProperty(required=True)


class Change(Stored):
    __unique__ = (("space", "request_key"),)
    number = IntegerProperty(required=True)
    at = StringProperty(required=True)
    author = StringProperty(required=True)
    reason = StringProperty()
    actions = ArrayProperty(StringProperty())
    results = ArrayProperty(StringProperty())
    touched = ArrayProperty(StringProperty())
    request_key = StringProperty()
    request_digest = StringProperty()


class Finding(Stored):
    __indexes__ = (
        ("space", "kind"),
        ("space", "scope"),
        ("space", "waits_for"),
        ("space", "change"),
    )
    kind = StringProperty(required=True)
    template = StringProperty(required=True)
    records = ArrayProperty(StringProperty(), required=True)
    spans = ArrayProperty(IntegerProperty(), required=True)
    words = ArrayProperty(IntegerProperty(), help_text="Triples of a place, a start and an end.")
    holders = ArrayProperty(StringProperty(), help_text="For drift: each place's document.")
    scope = StringProperty()
    waits_for = StringProperty()
    change = IntegerProperty()
    score = FloatProperty()
    dismissed = BooleanProperty()
