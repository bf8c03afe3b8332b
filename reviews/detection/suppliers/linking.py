"""Deciding which identities are one supplier: people's word first, then proof, names and lesser signs."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations, islice, product

from ledger.names.payees import Name
from reviews.detection.results import Options
from reviews.detection.suppliers.groups import TOLD_APART, SupplierGroups
from reviews.detection.suppliers.identities import Identity
from reviews.detection.suppliers.likeness import LINK, NEAR, Kind, Likeness, compare
from reviews.detection.suppliers.rarity import Rarity
from reviews.detection.suppliers.spellings import Spellings

# A tax id, account or address that more records share is an agent's, a group's or a dummy.
_MOST_SHARING = 6
_MOST_COMPARED = 8
_MEMBERS_SEEN = 100
_KEPT_APART = 0.5

Bearer = tuple[Identity, list[Name]]  # with its spellings of one standard name
BilledAlike = Callable[[Mapping[str, str], set[tuple[str, str]]], set[tuple[str, str]]]


@dataclass(frozen=True, slots=True)
class LookAlike:
    a: Identity
    b: Identity
    score: float
    why: str


class Linker:
    def __init__(
        self, identities: Collection[Identity], spellings: Spellings, rarity: Rarity, options: Options
    ) -> None:
        self._identities = sorted(identities, key=lambda one: (not one.coded, -one.rows, one.key))
        self._options = options
        self._rarity = rarity
        self._spellings = spellings
        self.groups = SupplierGroups(self._spellings.standard, options.separate_suppliers)
        self._look_alikes: dict[tuple[str, str], LookAlike] = {}
        self._doubts: list[LookAlike] = []

    def link(self, billed_alike: BilledAlike) -> list[LookAlike]:
        """Merge the groups, and return each link and near-link with its grounds."""
        self._link_as_told()
        sharing = self._link_by_proof()
        self._link_by_name()
        self._collect_near_names()
        self._weigh_shared_details(sharing)
        self._settle_doubts(billed_alike)
        return list(self._look_alikes.values())

    def _note(self, a: Identity, b: Identity, score: float, why: str) -> None:
        self._look_alikes[_keys(a, b)] = LookAlike(a, b, score, why)

    def _merge(self, a: Identity, b: Identity, score: float, why: str, *, proven: bool = False) -> bool:
        if self.groups.together(a, b):
            return True
        if objection := self.groups.objection(a, b):
            self._note(a, b, _KEPT_APART, f"{why}. {objection}, so they are kept apart.")
            return False
        self.groups.merge(a, b, proven=proven)
        self._note(a, b, score, f"{why}.")
        return True

    def _likeness(self, a: Identity, b: Identity) -> tuple[Likeness, str]:
        return self._closest(a.names, b.names)

    def _closest(self, a: Iterable[Name], b: Iterable[Name]) -> tuple[Likeness, str]:
        """The likeness of the closest two names, and a sentence about them."""
        pairs = product(islice(a, _MOST_COMPARED), islice(b, _MOST_COMPARED))
        compared = [(compare(x, y, self._rarity), x.text, y.text) for x, y in pairs]
        if not compared:
            return Likeness(0.0, Kind.DIFFERENT), ""
        likeness, first, second = max(compared, key=lambda found: found[0].score)
        return likeness, _sentence(first, second, likeness)

    def _link_as_told(self) -> None:
        if not self._options.same_supplier:
            return
        by_record = defaultdict(list)
        for identity in self._identities:
            by_record[identity.record].append(identity)
        for first, second in sorted(map(sorted, self._options.same_supplier)):
            pairs = list(product(by_record[first], by_record[second][: _MOST_COMPARED**2]))
            # Said of a pooled record, it is about the payees whose names fit, if any do.
            fitting = [pair for pair in pairs if self._likeness(*pair)[0].score >= NEAR]
            for a, b in fitting or pairs:
                if self.groups.objection(a, b) != TOLD_APART:
                    self.groups.merge(a, b, proven=True)
                    self._note(a, b, 1.0, "Somebody marked them as one supplier.")

    def _link_by_proof(self) -> list[tuple[Identity, Identity, str]]:
        """Returns the pairs whose shared details fall short of proof."""
        holders = defaultdict(list)
        for identity in self._identities:
            for detail in identity.details:
                holders[detail].append(identity)
        shared: dict[tuple[str, str], tuple[Identity, Identity, dict[str, None]]] = {}
        for (kind, _), found in sorted(item for item in holders.items() if 1 < len(item[1]) <= _MOST_SHARING):
            for a, b in combinations(found, 2):
                shared.setdefault(_keys(a, b), (a, b, {}))[2][kind] = None
        unproven = []
        for a, b, kinds in shared.values():
            what = " and ".join(kinds).replace("_", " ")
            separate = self._likeness(a, b)[0].kind is Kind.SEPARATE
            # Sister companies share an office and a bank account, but not a tax id.
            if "tax_id" in kinds or (len(kinds) > 1 and not separate):
                self._merge(a, b, 0.99, f"They have the same {what}", proven=True)
            elif not separate:
                unproven.append((a, b, what))
        return unproven

    def _link_by_name(self) -> None:
        bearers: dict[str, dict[str, Bearer]] = defaultdict(dict)
        standard = self._spellings.standard
        for identity in self._identities:
            for name in identity.names:
                found = bearers[standard.get(name.key, name.key)]
                found.setdefault(identity.key, (identity, []))[1].append(name)
        shared = [(key, list(found.values())) for key, found in bearers.items() if len(found) > 1]
        # A record with two names can be linked by only one: its main one, unless many names extend that.
        extended = Counter(found.lesser.key for found in self._spellings.resemblances)
        shared.sort(key=lambda item: (extended[item[0]] > 2, -min(map(_share_of_rows, item[1])), item[0]))
        for key, namesakes in shared:
            firsts = namesakes[:1]
            for bearer in namesakes[1:]:
                if not any(self._join_namesake(first, bearer, key) for first in firsts[:_MOST_COMPARED]):
                    firsts.append(bearer)

    def _join_namesake(self, first: Bearer, second: Bearer, key: str) -> bool:
        (a, names_a), (b, names_b) = first, second
        likeness, why = self._closest(names_a, names_b)
        vague = any(all(map(self._rarity.is_vague, names)) for names in (names_a, names_b))
        if vague and a.coded and b.coded:
            self._doubts.append(
                LookAlike(a, b, NEAR, f"{why}, but the name is cut short before it says whose it is")
            )
            return False
        if key not in self.groups.of(a).names or key not in self.groups.of(b).names:
            self._doubts.append(
                LookAlike(a, b, NEAR, f"{why}, but one is linked to a supplier of another name")
            )
            return False
        if likeness.score < LINK:
            why = f"“{a.label}” and “{b.label}” are both spellings of a third name"
        return self._merge(a, b, max(likeness.score, LINK), why)

    def _collect_near_names(self) -> None:
        bearers = defaultdict(list)
        for identity in self._identities:
            for name in identity.names:
                bearers[name.key].append(identity)
        for found in self._spellings.resemblances:
            why = _sentence(found.lesser.text, found.fuller.text, found.likeness)
            if found.likeness.score >= LINK:
                why += ", but another supplier's name fits too"
            score = min(found.likeness.score, LINK - 0.01)
            for a, b in product(*(self._one_of_each(bearers[n.key]) for n in (found.lesser, found.fuller))):
                self._doubts.append(LookAlike(a, b, score, why))

    def _one_of_each(self, identities: list[Identity]) -> Iterator[Identity]:
        firsts = {
            id(self.groups.of(identity)): identity for identity in reversed(identities[:_MOST_COMPARED])
        }
        return iter(firsts.values())

    def _weigh_shared_details(self, sharing: list[tuple[Identity, Identity, str]]) -> None:
        for a, b, what in sharing:
            likeness, why = self._likeness(a, b)
            by_account = what == "bank account"
            if likeness.score >= NEAR and self._all_alike(a, b):
                self._merge(a, b, LINK, f"{why}, and they have the same {what}")
            elif by_account and not (a.names and b.names):
                self._merge(a, b, LINK, f"They have the same {what}", proven=True)
            elif by_account:
                self._doubts.append(LookAlike(a, b, NEAR, f"They have the same {what}, but unlike names"))

    def _settle_doubts(self, billed_alike: BilledAlike) -> None:
        groups = self.groups
        doubts = [doubt for doubt in self._doubts if not groups.together(doubt.a, doubt.b)]
        doubts.sort(key=lambda doubt: (-doubt.score, doubt.a.key, doubt.b.key))
        sides = {id(group): group for doubt in doubts for group in (groups.of(doubt.a), groups.of(doubt.b))}
        side_of = {one.key: group.members[0].key for group in sides.values() for one in group.members}
        billed = billed_alike(side_of, {(side_of[doubt.a.key], side_of[doubt.b.key]) for doubt in doubts})
        for doubt in doubts:
            a, b = doubt.a, doubt.b
            if groups.together(a, b) or _keys(a, b) in self._look_alikes:
                continue
            if (side_of[a.key], side_of[b.key]) in billed and self._all_alike(a, b):
                self._merge(a, b, LINK, f"{doubt.why}. Both were paid the same unusual amount", proven=True)
            elif objection := groups.objection(a, b):
                self._note(a, b, _KEPT_APART, f"{doubt.why}. {objection}, so they are kept apart.")
            else:
                self._note(a, b, doubt.score, f"{doubt.why}.")

    def _all_alike(self, a: Identity, b: Identity) -> bool:
        """A weak link must hold between the groups' main records too, or it would be a chain."""
        mains = [
            max(self.groups.of(one).members[:_MEMBERS_SEEN], key=lambda member: member.rows) for one in (a, b)
        ]
        longest = [
            max(self.groups.of(one).members[:_MEMBERS_SEEN], key=lambda m: len(m.label or ""))
            for one in (a, b)
        ]
        return all(self._likeness(x, y)[0].score >= NEAR for x, y in (mains, longest))


def _share_of_rows(bearer: Bearer) -> float:
    identity, names = bearer
    return sum(identity.names[name] for name in names) / identity.rows


def _keys(a: Identity, b: Identity) -> tuple[str, str]:
    return (a.key, b.key) if a.key < b.key else (b.key, a.key)


def _sentence(first: str, second: str, likeness: Likeness) -> str:
    if first.split() == second.split():  # a page shows two spaces as one
        return f"Both are named “{first}”"
    return f"“{first}” and “{second}” {likeness.kind.value}"
