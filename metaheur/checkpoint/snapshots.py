"""A run's state in memory, for a loop that is the user's own."""

from typing import Any, NamedTuple

from metaheur.checkpoint import identity, restoring, storing
from metaheur.errors import UsageError
from metaheur.search import Search


class Snapshot(NamedTuple):
    """A copy of a run's state."""

    settings: dict[str, str]
    space: dict[str, str]  # its fingerprint
    tree: Any  # what JSON can hold
    data: bytes  # the memory of its arrays


def snapshot(search: Search) -> Snapshot:
    """The state of `search`, at any moment between two of its calls."""
    tree, chunks, _ = storing.store(search)
    return Snapshot(identity.settings(search), identity.space(search), tree, b"".join(chunks))


def restore(search: Search, snapshot: Snapshot) -> None:
    """Make `search`, which is new and has the same space and settings, go on from `snapshot`."""
    settings, space = identity.settings(search), identity.space(search)
    if why := identity.other_run(snapshot.settings, snapshot.space, settings, space):
        raise UsageError(f"the snapshot {why}; create the search with the same arguments and seed")
    if search.evaluations or len(search.stage):
        raise UsageError("the search has begun; restore into one that `create` has just made")
    restoring.load(search, snapshot.tree, snapshot.data)
