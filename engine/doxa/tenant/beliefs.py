"""Everything that a tenant believes."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from doxa.model.rows import ClaimRow
from doxa.model.terms import Triple
from doxa.model.time import Instant
from doxa.reasoning.closure.joins import OverflowedError
from doxa.reasoning.closure.view import ClosureView
from doxa.reasoning.listing import as_held, is_worth_stating
from doxa.tenant.closures import too_large
from doxa.tenant.scan import standing_claims
from doxa.tenant.snapshot import Snapshot
from doxa.tenant.visibility import Visibility

Belief = tuple[Triple, bool]
"""With whether it is negated."""


def believed_claims(snapshot: Snapshot, at: Instant, visible: Visibility) -> Iterator[ClaimRow]:
    timelines = partial(snapshot.timeline, snapshot.head.revision, visible, snapshot.setup)
    return filter(snapshot.world(at, visible).credits, standing_claims(snapshot, at, timelines))


def believed_triples(snapshot: Snapshot, at: Instant, visible: Visibility) -> Iterator[Belief]:
    """Stated and entailed facts under every name. Some repeat."""
    if snapshot.setup.program.is_plain:
        yield from ((c[2:5], c.negated) for c in believed_claims(snapshot, at, visible))
        return
    with closure_at(snapshot, at, visible) as view:
        yield from triples_in(view, snapshot, at, visible)


@contextmanager
def closure_at(snapshot: Snapshot, at: Instant, visible: Visibility) -> Iterator[ClosureView]:
    """The closure, which no other thread can move meanwhile."""
    views = snapshot.views(visible)
    try:
        while True:
            with (view := views.required(at)).lock:
                if view.move(views.place(at)):
                    yield view
                    return
    except OverflowedError:
        raise too_large(snapshot.access.context.policy.largest_closure) from None


def triples_in(
    view: ClosureView, snapshot: Snapshot, at: Instant, visible: Visibility
) -> Iterator[Belief]:
    closure, world = view.shown, snapshot.world(at, visible)
    world.use(view)
    respelt = {
        (key, (name, pair[1])) for key, pair in view.respelt for name in closure.names.of(pair[0])
    }
    for predicate in closure.program.named:
        relation, _, negated = predicate
        for pair in closure.pairs(predicate, None, None):
            if respelt and (predicate, pair) in respelt:
                yield from ((triple, negated) for triple in as_held(world, predicate, pair))
            elif is_worth_stating(world, predicate, pair):
                yield (pair[0], relation, pair[1]), negated
