"""An earlier run: only new findings fail, and what it exercised must stay exercised."""

import dataclasses
from collections.abc import Iterable, Iterator, Sequence

from corcheck.judge import status
from corcheck.judge.gate.key import Key, Record
from corcheck.model.result import Outcome, Result

KNOWN = "in the baseline"  # the excuse of a finding

_PLACE = ("runtime", "os", "arch", "mode", "attach")

Place = tuple[object, ...]


class Baseline:
    def __init__(self, findings: Iterable[Record] = (), exercised: Iterable[Record] = ()) -> None:
        self._known: dict[tuple[str, str, bool], list[tuple[Key, Record]]] = {}
        for record in findings:
            key = Key.of_record(record)
            self._known.setdefault(key.kind, []).append((key, record))
        self._exercised = {(each["id"], *(each.get(k) for k in _PLACE)) for each in exercised}

    def __bool__(self) -> bool:
        return bool(self._known or self._exercised)

    def knows(self, found: Sequence[Key]) -> list[bool]:
        """For each of one process's findings."""
        known = [any(self._covering(key)) for key in found]
        stripped = [n for n, key in enumerate(found) if known[n] and not key.symbol and key.offset]
        return [
            is_known and not (n in stripped and self._is_surplus(key, [found[m] for m in stripped]))
            for n, (key, is_known) in enumerate(zip(found, known, strict=True))
        ]

    def knows_for_corpus(self, found: Key, corpus: str) -> bool:
        """Whether a shape's finding is one that the baseline has for the whole CORPUS.

        What is no one shape's is recorded only there, and a shape that runs alone shows it too.
        """
        known = list(self._covering(dataclasses.replace(found, scenario=corpus)))
        if not (known and found.method.startswith("Corpus.")):
            return bool(known)
        if any(key.method == found.method for key in known):
            return True
        area = corpus.partition("/")[0] + "/"
        places = (scenario for rule, scenario, _ in self._known if rule == found.rule)
        by_shape = any(each != corpus and each.startswith(area) for each in places)
        return not (found.of_one_method or by_shape)

    def _covering(self, found: Key) -> Iterator[Key]:
        return (key for key, _ in self._known.get(found.kind, ()) if key.covers(found))

    def _is_surplus(self, found: Key, stripped: Sequence[Key]) -> bool:
        """With no names, a rebuild hides which site is which, but not how many there are."""
        known = list(self._covering(found))
        before = {key.offset for key in known}
        now = {each.offset for each in stripped if any(key.covers(each) for key in known)}
        return len(now) > len(before) and found.offset not in before

    def exercised(self, result: Result) -> bool:
        return _place(result) in self._exercised

    def fixed(self, results: Sequence[Result], *, swept: bool) -> list[Record]:
        """The known findings that are gone, though their scenario had every chance to show them.

        SWEPT says that every injection was made.
        """
        natural = [result for result in results if result.injection is None]
        proven = _command_ran_whole([result for result in natural if result.process])
        places = _by_id(r for r in natural if self._ran_whole(r) and (proven or not r.process))
        return [
            record
            for key, record, sightings in self._sightings(results)
            if not sightings
            and (swept or not key.injected)
            and any(
                _was_at(record, result) and key.rule not in result.subject.beside
                for result in places.get(key.scenario, ())
            )
        ]

    def _ran_whole(self, result: Result) -> bool:
        cut_short = result.subject.aborted or result.has_ending
        did_less = self.exercised(result) and not result.subject.exercised
        is_judged = result.subject.loaded and result.outcome is not Outcome.ERROR
        return is_judged and not (cut_short or did_less or result.subject.races)

    def unsettled(self, results: Sequence[Result], fixed: Sequence[Record]) -> list[Record]:
        """The known findings that this run neither saw again nor showed to be fixed."""
        gone = set(map(id, fixed))
        return [
            record
            for _, record, sightings in self._sightings(results)
            if id(record) not in gone and not any(_was_at(record, each) for each in sightings)
        ]

    def unconfirmed(self, results: Sequence[Result]) -> list[Record]:
        """The scenarios that were exercised then, and were not this time."""
        again = {_place(result) for result in results if result.subject.exercised}
        places = sorted(self._exercised - again, key=str)
        return [dict(zip(("id", *_PLACE), place, strict=True)) for place in places]

    def _sightings(self, results: Sequence[Result]) -> Iterator[tuple[Key, Record, list[Result]]]:
        """Each known finding, with the results that have it again."""
        present: dict[tuple[str, str, bool], list[tuple[Key, Result]]] = {}
        for result in results:
            for key in (Key.of(finding, result) for finding in result.findings):
                present.setdefault(key.kind, []).append((key, result))
        for kind, entries in self._known.items():
            for key, record in entries:
                yield key, record, [r for found, r in present.get(kind, ()) if key.covers(found)]


def place_of(result: Result) -> dict[str, object]:
    """As a record says where it was seen."""
    return dict(zip(("scenario", *_PLACE), _place(result), strict=True))


def _command_ran_whole(processes: Sequence[Result]) -> bool:
    """One process, such as the SDK's, does not show that the app with the finding ran."""
    is_sound = not any(each.has_ending or each.runs.app_exit for each in processes)
    return is_sound and bool(status.tested(processes))


def _place(result: Result) -> Place:
    cell = result.cell
    return result.id, cell.runtime, cell.os, cell.arch, cell.mode, result.subject.attach


def _was_at(record: Record, result: Result) -> bool:
    return all(record.get(name, value) == value for name, value in place_of(result).items())


def _by_id(results: Iterable[Result]) -> dict[str, list[Result]]:
    groups: dict[str, list[Result]] = {}
    for result in results:
        groups.setdefault(result.id, []).append(result)
    return groups
