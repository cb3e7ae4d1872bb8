"""Batches of programs with stock LLVM's answers, kept on disk. Making one costs far more than
running it with mlir-tjit, so a campaign is cheap to repeat."""

import hashlib
import os
import zipfile
from dataclasses import dataclass


@dataclass
class Batch:
    module: bytes
    answers: list = ()  # the lines that it prints: one for each program
    library: bytes = b""  # a shared library that it needs


def digest(texts):
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()[:12]


def load(path):
    with zipfile.ZipFile(path) as archive:
        answers = archive.read("answers.txt").decode().splitlines()
        return Batch(archive.read("module.mlir"), answers, archive.read("library.so"))


def save(path, batch):
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(f".{os.getpid()}")
    with zipfile.ZipFile(partial, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("module.mlir", batch.module)
        archive.writestr("answers.txt", "\n".join(batch.answers))
        archive.writestr("library.so", batch.library)
    partial.replace(path)


def make(kind, seeds, target):
    return kind.build(kind.generate_all(seeds), target)


def fetch(folder, kind, seeds, target):
    """The batch for a range of seeds; from the folder if there is one, which then keeps it."""
    if not folder:
        return make(kind, seeds, target)
    machine = "any" if kind.is_portable else target
    path = folder / f"{kind.name}-{kind.version}-{machine}" / f"{seeds.start}+{len(seeds)}.zip"
    if path.exists():
        return load(path)
    batch = make(kind, seeds, target)
    save(path, batch)
    return batch


def split(seeds, size):
    """Cuts at multiples of the size, so that campaigns that overlap share their batches."""
    starts = range(seeds.start - seeds.start % size, seeds.stop, size)
    return [range(max(start, seeds.start), min(start + size, seeds.stop)) for start in starts]
