"""The limits on tags."""

from ..errors import invalid
from .objects import Securable
from .types import Column

RESERVED = set(".,-=/:><%&?\\")


def set_tags(target: Securable, column: Column | None, tags: dict[str, str]) -> None:
    """Sets all of the tags or none, on the column if there is one."""
    for key, value in tags.items():
        if RESERVED & set(key):
            raise invalid(f"Tag key contains reserved characters: '{key}'.")
        if not 0 < len(key) <= 255:
            raise invalid("Tag key must have 1 to 255 characters.")
        if len(value) > 256:
            raise invalid(f"Tag value of '{key}' exceeds the maximum length of 256 characters.")
        if key != key.strip(" ") or value != value.strip(" "):
            raise invalid(f"Tag '{key}' has leading or trailing spaces in its key or value.")
    current = (column or target).tags
    added = len(tags.keys() - current.keys())
    if len(current) + added > 50:
        raise invalid("An object can have at most 50 tags.")
    if column and sum(len(each.tags) for each in target.columns) + added > 1000:
        raise invalid("A table can have at most 1000 column tags.")
    current.update(tags)
