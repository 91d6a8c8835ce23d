"""Saving a run's progress to a file, and resuming from it. See docs/checkpoints.md.

`saver` decides when, and `file` holds the format. `storing` and `restoring` carry the state that
`objects` names. `identity` tells one run from another, by a `fingerprint` of the objective, which
rests on `bytecode`, `contents` and `origins`.
"""

from metaheur.checkpoint.saver import Checkpoint, accept_edits, stored_seed
from metaheur.checkpoint.snapshots import Snapshot, restore, snapshot

__all__ = ["Checkpoint", "Snapshot", "accept_edits", "restore", "snapshot", "stored_seed"]
