"""The live ledger as the engine's pieces. Each is made once, from the snapshots of some registers."""

import hashlib
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import polars as pl
from django.conf import settings
from django.core.files.storage import default_storage

from ledger.frame import LEDGER_SCHEMA
from ledger.models import Organisation, Register
from reviews.detection.bundles import HELD_ROWS, Bundle, Held
from reviews.detection.keys import among
from reviews.detection.stages import part_count
from reviews.detection.survey.pieces import PIECE_VERSION, piece_of
from reviews.services.jobs.attempts import Attempt
from reviews.services.payments import stored_ledger
from reviews.services.payments.search_files import StoredWorkspace, forget, opened

FOLDER = "pieces"
_MOST_SMALL = 8  # each costs every step a few reads, so a full search packs more than this into one


class Source(NamedTuple):
    """One of the `stretches` of a register. The digest changes if its live rows do."""

    register: int
    proposed: bool
    stretch: int
    stretches: int
    rows: int
    digest: str


Recipe = Sequence[Source]


def sources_of(organisation: Organisation) -> list[Source]:
    registers, gone = _open_registers(organisation), _no_longer_proposed(organisation)
    sources = []
    for register in registers:
        first, last = register.id_range if register.is_proposed else (0, 0)
        left = gone if register.overlap_count else [id for id in gone if first <= id <= last]
        earlier = [other.pk for other in _may_list_it_first(register, registers)]
        depends_on = (PIECE_VERSION, register.snapshot.name, earlier, left if register.is_proposed else [])
        digest = hashlib.sha256(repr(depends_on).encode()).hexdigest()[:16]
        count = max(1, -(-register.payment_count // settings.SHARD_ROWS))
        rows = register.payment_count // count
        sources += [Source(register.pk, register.is_proposed, at, count, rows, digest) for at in range(count)]
    return sources


def is_small(sources: Sequence[Source]) -> bool:
    """Such a ledger is searched whole and in memory, sooner than anything could be stored."""
    return sum(source.rows for source in sources) <= settings.SHARD_ROWS // 10


def to_make(attempt: Attempt, sources: Sequence[Source], *, tidy: bool) -> list[Recipe]:
    """Drops the stored pieces that no longer hold, and says how to cover the rest of the ledger."""
    files, kept = StoredWorkspace(attempt, FOLDER).files, {}
    wanted = set() if is_small(sources) else set(sources)
    for file in files.filter(whole=True, about__holds=True):
        recipe = [Source(*source) for source in file.about["recipe"]]
        if wanted.issuperset(recipe) and default_storage.exists(file.path):
            kept[file.pk] = recipe
            wanted.difference_update(recipe)
    small = [pk for pk, recipe in kept.items() if sum(one.rows for one in recipe) < settings.SHARD_ROWS // 4]
    if tidy and len(small) > _MOST_SMALL:
        wanted.update(source for pk in small for source in kept.pop(pk))
    forget(files.exclude(pk__in=kept))
    return list(_packed(sorted(wanted, key=lambda source: (source.proposed, source))))


def make(attempt: Attempt, recipe: Recipe) -> None:
    piece = piece_of(_rows(attempt.organisation, recipe))
    # If somebody withdrew a register or closed a run meanwhile, it serves this search but no other.
    holds = set(sources_of(attempt.organisation)).issuperset(recipe)
    name = f"{recipe[0].register}-{recipe[0].stretch}"
    StoredWorkspace(attempt, FOLDER).put(name, piece, recipe=recipe, holds=holds)


def pieces_of(attempt: Attempt, sources: Sequence[Source]) -> list[Bundle]:
    """Once all that `to_make` named have been made."""
    if is_small(sources):
        return [Held(piece_of(_rows(attempt.organisation, sources)))]
    paths = StoredWorkspace(attempt, FOLDER).files.order_by("name").values_list("path", flat=True)
    return [opened(path, remembering=sum(one.rows for one in sources) <= HELD_ROWS) for path in paths]


def bucket_count(sources: Sequence[Source]) -> int:
    rows = sum(source.rows for source in sources)
    # An even number, since a worker takes them on two threads.
    return max(part_count(rows), 2 * round(rows / settings.SHARD_ROWS / 2))


def _open_registers(organisation: Organisation) -> list[Register]:
    return list(stored_ledger.live_registers(organisation).filter(closure=None).defer("report"))


def _packed(sources: Sequence[Source]) -> Iterator[Recipe]:
    """Proposed runs go apart, since their rows come and go."""
    recipe: list[Source] = []
    for source in sources:
        is_full = sum(one.rows for one in recipe) + source.rows > settings.SHARD_ROWS
        if recipe and (is_full or recipe[0].proposed != source.proposed):
            yield recipe
            recipe = []
        recipe.append(source)
    if recipe:
        yield recipe


def _rows(organisation: Organisation, recipe: Recipe) -> pl.DataFrame:
    """Those of `live_ledger` that these sources hold."""
    registers = _open_registers(organisation)
    gone = pl.Series(
        _no_longer_proposed(organisation) if any(one.proposed for one in recipe) else [], dtype=pl.Int64
    )
    found = [LEDGER_SCHEMA.to_frame()]
    for source in recipe:
        for register in (one for one in registers if one.pk == source.register):  # unless just withdrawn
            rows = stored_ledger.snapshots([register], LEDGER_SCHEMA.names(), *_stretch(register, source))
            earlier = _may_list_it_first(register, registers)
            listed = stored_ledger.snapshots(earlier, ["id"], among("id", rows["id"]))["id"]
            found.append(rows.filter(~among("id", pl.concat([listed, gone]))))
    return pl.concat(found, rechunk=True)


def _stretch(register: Register, source: Source) -> list[pl.Expr]:
    if source.stretches == 1:
        return []
    starts = stored_ledger.snapshots([register], ["row"])["row"].sort().gather_every(source.rows or 1)
    edges = [*starts.head(source.stretches), 2**62]
    return [pl.col("row").is_between(edges[source.stretch], edges[source.stretch + 1], closed="left")]


def _may_list_it_first(register: Register, registers: Sequence[Register]) -> list[Register]:
    """Of two registers that list one payment, whichever was imported later counts it as an overlap."""

    def overlaps(other: Register) -> bool:
        return bool(max(register, other, key=lambda one: (one.imported_at, one.pk)).overlap_count)

    return [other for other in registers if other.pk < register.pk and overlaps(other)]


def _no_longer_proposed(organisation: Organisation) -> list[int]:
    return sorted(
        {*stored_ledger.paid_ids_by_proposed(organisation), *stored_ledger.successors(organisation)}
    )
