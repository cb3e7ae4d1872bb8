"""compare.py FOLDER [NAME...]: writes each function of functions.py there, and checks that
mlir-tjit gives XLA's answers, with and without --fast-math."""

import subprocess
import sys
from pathlib import Path
from typing import Any

import jax
import numpy as np
from functions import CASES
from run import to_linalg


def save(flag: str, stem: Path, tree: Any) -> list[str]:
    flags = []
    for number, leaf in enumerate(map(np.asarray, jax.tree.leaves(tree))):
        path = f"{stem}.{flag}-{number}.npy"
        np.save(path, leaf.astype(np.float32) if leaf.dtype == jax.numpy.bfloat16 else leaf)
        flags.append(f"--{flag}={path}")
    return flags


def agrees(name: str, folder: Path) -> bool:
    function, arguments = CASES[name]
    program = folder / f"{name}.mlir"
    program.write_text(to_linalg(function, *arguments))
    command = ["mlir-tjit", str(program), "--no-generate", *save("input", program, arguments)]
    command += save("expect", program, jax.jit(function)(*arguments))
    return not any(subprocess.call(command + flags) for flags in (["--check"], ["--fast-math"]))


def main() -> int:
    folder, names = Path(sys.argv[1]), sys.argv[2:] or list(CASES)
    folder.mkdir(parents=True, exist_ok=True)
    wrong = [name for name in names if not agrees(name, folder)]
    print(f"{len(names) - len(wrong)} functions agree", *wrong, sep="; not ")
    return bool(wrong)


if __name__ == "__main__":
    sys.exit(main())
