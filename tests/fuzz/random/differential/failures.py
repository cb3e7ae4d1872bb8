"""From a batch that went wrong to one small program, and the switches that cure it."""

import re
import sys
from dataclasses import dataclass

from .runners import EXIT_STATUS, Outcome, outcome, switches
from .statement import reduce
from .tools import ToolFailed


@dataclass
class Failure:
    seeds: range
    target: str
    runner: str
    outcome: Outcome
    answers: list


def culprits(kind, failure):
    """The programs that fail alone, or else all, and what became of them."""
    lines, programs = failure.outcome.lines, {}
    differing = [i for i, answer in enumerate(failure.answers) if lines[i:][:1] != (answer,)]
    for i in dict.fromkeys([*differing, *range(len(failure.seeds))]):
        seed = failure.seeds[i]
        alone = {seed: programs.setdefault(seed, kind.generate(seed))}
        batch = kind.prepare(alone, failure.target)
        batch.answers = [failure.answers[i]]
        result = outcome(failure.runner, batch)
        if not result.is_right(batch):
            return alone, result
    return dict(sorted(programs.items())), failure.outcome


def fails_alike(kind, programs, failure, first):
    """Stock LLVM is asked last, as it costs most."""
    try:
        batch = kind.prepare(programs, failure.target)
        result = outcome(failure.runner, batch)
        if result.complaint.partition(":")[0] != first.complaint.partition(":")[0]:
            return False
        batch.answers = kind.answers(programs, failure.target, batch)
        return not result.is_right(batch) and kind.are_defined(programs, failure.target)
    except ToolFailed:
        return False


def cures(runner, batch):
    """Only the last --disable counts, so it repeats the one before."""
    before = "".join(f"{names}," for names in re.findall(r"--disable=(\S+)", runner)[-1:])
    tried = {name: outcome(f"{runner} --disable={before}{name}", batch) for name in switches()}
    return [name for name, result in tried.items() if result.is_right(batch)]


def save(kind, programs, failure, batch, path):
    flags = [EXIT_STATUS, *[f"--shared-libs={path.with_suffix('.so')}"] * bool(batch.library)]
    head = f"// {' '.join([failure.runner, *flags, str(path)])}\n// Expected: {batch.answers}\n"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(head.encode() + batch.module)
    if batch.library:
        path.with_suffix(".so").write_bytes(batch.library)
    if source := kind.source(programs):
        path.with_suffix(".c").write_text(source)


def report(kind, failure, folder, should_reduce):
    programs, first = culprits(kind, failure)
    seed, symptom = min(programs), first.complaint or "wrong answer"
    which = f"seed {seed}" + f" to {max(programs)}, only together" * (len(programs) > 1)
    print(f"{which}: {failure.runner}: {symptom}", flush=True)
    if should_reduce and len(programs) == 1:
        reduce(programs[seed], lambda: fails_alike(kind, programs, failure, first))
    batch, path = kind.build(programs, failure.target), folder / f"{kind.prefix}{seed}.mlir"
    save(kind, programs, failure, batch, path)
    print(f"  saved as {path}")
    print(f"  cured by disabling: {' or '.join(cures(failure.runner, batch)) or 'nothing'}")
    sys.stdout.flush()
