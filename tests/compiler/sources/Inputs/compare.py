"""Checks that text, bytecode and MLIR's memory agree.

compare.py DRIVER programs LEVEL FOLDER...   each that compiles from text prints the same from all
compare.py DRIVER mutants COUNT SEED FILE... each mutant that MLIR parses gets one verdict
"""

import json
import os
import random
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[3] / "fuzz/mutants"))
import seeds  # noqa: E402
from mutate import Mutator  # noqa: E402

NOT_COMPILED = 3
# "dumped" goes from memory to text, and from that through a saved module.
SOURCES = os.environ.get("SOURCES", "bytecode memory").split()
# One program prints memory that it never wrote.
FILLED_HEAP = {"GLIBC_TUNABLES": "glibc.malloc.tcache_count=0:glibc.malloc.perturb=85"}
driver, mode, *arguments = sys.argv[1:]


def run(source, file, entry):
    result = subprocess.run([driver, "run", source, file, entry, arguments[0]],
                            capture_output=True, check=False, env={**os.environ, **FILLED_HEAP})
    return result.returncode, re.sub(rb"base@ = 0x\w+", b"", result.stdout), result.stderr


def compare_program(name, file, entry):
    """None if it needs the generator."""
    expected = run("text", file, entry)
    if expected[0] == NOT_COMPILED:
        return None
    others = {source: run(source, file, entry) for source in SOURCES}
    for source, outcome in others.items():
        if outcome != expected or expected[0]:
            print(f"{name} from {source}: status {outcome[0]}, {outcome[2].decode()[:300]}")
    return not expected[0] and all(outcome == expected for outcome in others.values())


def compare_both_forms(job):
    """As it is written and, where the suite has a lowering, after that."""
    file, entry, lower = job
    outcomes = [compare_program(file.stem, file, entry)]
    if lower.exists():
        with tempfile.NamedTemporaryFile() as lowered:
            subprocess.run([lower], input=file.read_bytes(), stdout=lowered, check=True)
            outcomes.append(compare_program(f"{file.stem}, lowered,", lowered.name, entry))
    return outcomes


def entry_of(flags):
    return flags[flags.index("-e") + 1] if "-e" in flags else "main"


def programs():
    jobs = []
    for folder in map(Path, arguments[1:]):
        if not folder.is_dir():
            print(f"skipping {folder}: it is not there")
        manifest = folder.parent / "manifest.json"
        cases = json.loads(manifest.read_text()) if manifest.exists() else []
        entries = {case["name"]: entry_of(case["flags"]) for case in cases}
        jobs += [(file, entries.get(file.stem, "main"), folder.parent / "lower")
                 for file in sorted(folder.glob("*.mlir"))]
    with ThreadPoolExecutor(1) as pool:
        outcomes = [outcome for both in pool.map(compare_both_forms, jobs) for outcome in both]
    print(f"{outcomes.count(True)} agree, {outcomes.count(False)} differ")
    return False in outcomes


def judge(texts):
    lines = subprocess.run([driver, "judge"], input="\0".join(texts).encode() + b"\0",
                           stdout=subprocess.PIPE, check=True).stdout.decode(errors="replace")
    return [line.split("\t")[:-1] for line in lines.split("\n")[:-1]]


def mutants():
    texts = seeds.from_files(map(Path, arguments[2:]))
    texts = [text for text, verdicts in zip(texts, judge(texts)) if verdicts[:1] == ["ok"]]
    generator = random.Random(int(arguments[1]))
    mutator = Mutator(texts, generator)
    texts += [mutator.mutate(generator.choice(texts)) for _ in range(int(arguments[0]))]
    texts = sorted({text for text in texts if "\0" not in text}, key=lambda text: (len(text), text))
    judged = [(text, verdicts) for text, verdicts in zip(texts, judge(texts)) if verdicts]
    differing = [(text, verdicts) for text, verdicts in judged
                 if len(verdicts) < 4 or verdicts.count("ok") not in (0, 4)]
    for text, verdicts in differing:
        print("// " + " | ".join(verdicts), text.strip(), "// -----", sep="\n")
    refused = sum("ok" not in verdicts for _, verdicts in judged)
    print(f"{len(judged) - len(differing)} agree, of which {refused} are refused; "
          f"{len(differing)} differ")
    return bool(differing)


sys.exit({"programs": programs, "mutants": mutants}[mode]())
