"""Makes many small scripts that are like the recorded ones, on the author's machine."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from random import Random
from typing import NamedTuple

from grader.feedback.snippets.builder.scripts import Script, Step, is_whole, relevant, write_lines
from grader.feedback.variations.domain import Domain
from grader.feedback.variations.edges import edges_of
from grader.feedback.variations.secrets import Secrets
from grader.feedback.variations.values import Name, canonical, leaves, size, unique
from grader.feedback.variations.variation_maker import Renaming, Varier

MAX_STEPS = 9
FEW = 30  # candidates; with fewer, the search for more goes on longer
EDGE_SEEDS = 12  # scripts of one function or class that are taken to the edges
MAX_INPUTS = 300  # from which one domain is learnt


class Candidate(NamedTuple):
    script: Script
    is_wide: bool  # it goes a little beyond the recorded ranges


def at_edges(scripts: Sequence[Script]) -> dict[str, list[Candidate]]:
    """Some of these scripts with one argument taken to an edge, by a sentence that says how."""
    usable = [s for s in scripts if len(s) <= MAX_STEPS and not any(step.raised for step in s)]
    usable.sort(key=lambda script: sum(size(step.arguments) for step in script))
    found = defaultdict(list)
    for script in usable[:: len(usable) // EDGE_SEEDS + 1]:
        for position, step in enumerate(script):
            for how, arguments in edges_of(step.arguments):
                changed = replace(step, arguments=arguments)
                steps = (*script[:position], changed, *script[position + 1 :])
                found[how].append(Candidate(steps, is_wide=False))
    return found


def key_of(script: Script) -> str:
    """The same for two scripts that are one input."""
    steps = tuple(replace(step, arguments=canonical(step.arguments)) for step in script)
    return "\n".join(write_lines(steps))


class Maker:
    def __init__(
        self, recorded: Sequence[Script], taken: Collection[str], secrets: Secrets
    ) -> None:
        """`taken` has the key of each script that an example may not be."""
        self._taken, self._secrets = taken, secrets
        self._rng = Random()
        self._steps: defaultdict[object, list[Step]] = defaultdict(list)  # by signature
        self._methods: defaultdict[str, list[Step]] = defaultdict(list)  # by class
        for *_, step in recorded:
            self._steps[step.signature].append(step)
            if len(step.variables) == 1 and step.form.startswith(("{0}", "len(", "str(", "repr(")):
                self._methods[step.root].append(step)
        self._variers: dict[object, Varier] = {}

    def candidates(self, seeds: Sequence[Script], count: int) -> list[Candidate]:
        self._rng.seed(seeds[0][-1].root)
        by_signature = defaultdict(list)
        for seed in seeds:
            by_signature[seed[-1].signature].append(seed)
        found: dict[str, Candidate] = {}
        for is_wide, wanted in ((False, count), (True, count // 3)):
            kept: list[Script] = []
            misses = 0
            while len(kept) < wanted and misses < wanted * _patience(len(found)):
                if kept and self._rng.random() < 0.5:
                    script = self._changed(self._rng.choice(kept), is_wide)
                else:
                    alike = self._rng.choice([seeds, *by_signature.values()])
                    script = self._shrunk(self._rng.choice(alike), is_wide)
                key = self._new_key(script, found, is_wide)
                if not key:
                    script = self._changed(script, is_wide)
                    key = self._new_key(script, found, is_wide)
                if key:
                    kept.append(script)
                    found[key] = Candidate(script, is_wide and not self._is_allowed(script, False))
                else:
                    misses += 1
        return list(found.values())

    def _new_key(self, script: Script, found: Collection[str], is_wide: bool) -> str:
        """The script's key, if it is a new one and may be used."""
        key = key_of(script)
        is_new = key not in found and key not in self._taken
        return key if is_new and self._is_allowed(script, is_wide) else ""

    def _is_allowed(self, script: Script, is_wide: bool) -> bool:
        if len(script) > MAX_STEPS or script[-1].is_statement or not is_whole(script):
            return False
        for step in script:
            if not self._varier(step, is_wide).domain.allows(step.arguments, is_wide):
                return False
            if any(map(self._secrets.are_in, step.arguments)):
                return False
        return True

    def _varier(self, step: Step, is_wide: bool) -> Varier:
        if step.signature not in self._variers:
            inputs = unique(each.arguments for each in self._steps[step.signature] or [step])
            spread = inputs[:: len(inputs) // MAX_INPUTS + 1]
            domain = Domain(spread, self._secrets.known)
            self._variers[step.signature] = Varier(domain, self._secrets, self._rng)
        varier = self._variers[step.signature]
        varier.wide = is_wide
        return varier

    def _shrunk(self, script: Script, is_wide: bool) -> Script:
        chance = self._rng.choice((0.5, 0.8, 1.0)) * min(1.0, MAX_STEPS / len(script))
        steps = [step for step in script[:-1] if step.makes or self._rng.random() < chance]
        renaming, shrunk = Renaming(self._rng), []
        for step in relevant([*steps, script[-1]]):
            arguments = self._varier(step, is_wide).shrunk(step.arguments, renaming)
            shrunk.append(replace(step, arguments=arguments))
        return tuple(shrunk)

    def _changed(self, script: Script, is_wide: bool) -> Script:
        steps, rng = list(script), self._rng
        position = rng.randrange(len(steps))
        match rng.randrange(6) if len(steps) > 1 or steps[0].makes else 0:
            case 1 if len(steps) > 1:
                del steps[min(position, len(steps) - 2)]
            case 2:
                steps.insert(position, steps[position])
            case 3 if other := self._other_step(steps[: position + 1], is_wide):
                steps.insert(position + 1, other)
            case 4 if other := self._other_step(steps, is_wide):
                steps.append(other)
            case _:
                step = steps[position]
                nearby = leaves([each.arguments for each in steps])
                arguments = self._varier(step, is_wide).changed(step.arguments, nearby)
                steps[position] = replace(step, arguments=_with_objects_of(step, arguments))
        return relevant(steps)

    def _other_step(self, earlier: Sequence[Step], is_wide: bool) -> Step | None:
        """Something that a test does with such an object as these steps have made."""
        makers = [step for step in earlier if step.makes and self._methods[step.root]]
        if not makers:
            return None
        maker = self._rng.choice(makers)
        by_signature = {step.signature: step for step in self._methods[maker.root]}
        signature = self._rng.choice(list(by_signature))
        step = self._rng.choice([s for s in self._methods[maker.root] if s.signature == signature])
        arguments = self._varier(step, is_wide).shrunk(step.arguments, Renaming(self._rng))
        makes = f"v{self._rng.randrange(10**6, 10**7)}" if step.makes else ""
        return replace(step, arguments=(Name(maker.makes), *arguments[1:]), makes=makes)


def _patience(found: int) -> int:
    """How many misses are borne for each script that is wanted. Few changes leave a tree a tree."""
    return 5 if found < FEW else 2


def _with_objects_of(step: Step, arguments: tuple[object, ...]) -> tuple[object, ...]:
    """The new arguments, but with the step's own objects."""
    kept = []
    for old, new in zip(step.arguments, arguments, strict=True):
        kept.append(old if isinstance(old, Name) and old.source in step.variables else new)
    return tuple(kept)
