"""C programs from Csmith, converted by scripts/c-to-mlir. Clang's native build gives the answer.

A batch is one C file, since starting Clang and reading the headers cost as much as a program."""

import re
import tempfile
from contextlib import suppress
from pathlib import Path

from .corpus import Batch, digest
from .kind import Kind
from .statement import Statement
from .tools import HOST, ROOT, ToolFailed, emulator, run

C_OPTIONS = ["-w", "-I/usr/include/csmith"]
SHAPES = [
    "--max-funcs 4",
    "--max-funcs 6 --max-block-depth 3 --max-array-len-per-dim 5 --no-volatiles",
    "--max-funcs 8 --max-block-depth 3 --max-expr-complexity 6 --max-array-dim 2 --inline-function",
]
LEAST_LINES = 150  # half of Csmith's programs do next to nothing
SEEDS_EACH = 100
OWN_NAMES = re.compile(r"\b(g_\d+|func_\d+|[SU]\d+|main)\b")
ESSENTIAL = re.compile(r" *(return|platform_main_end)")  # the second prints the checksum
INCLUDE = '#include "csmith.h"\n'

# Csmith's programs need not end. The timer counts CPU time, so a busy machine changes nothing.
RUN_ONE = """
#include <sys/time.h>
int main(int argc, char **argv)
{
    static int (*const programs[])(void) = {%s};
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_usec = %d}, 0);
    return programs[argv[1][0] - 'A']();
}
"""


def parse(source):
    """Each line of a function is a statement, and so is each block with its heading."""
    stack = [Statement()]
    for line in source.splitlines():
        parts = stack[-1].parts
        if line.strip().startswith("{"):
            stack.append(Statement([parts.pop(), line]))
            parts.append(stack[-1])
        elif line.strip() == "}":
            stack.pop().parts.append(line)
        elif len(stack) > 1 and line.endswith(";") and not ESSENTIAL.match(line):
            parts.append(Statement([line]))
        elif line:
            parts.append(line)
    return stack[0]


def candidates(seed):
    """The large programs in a run of Csmith's seeds, with names of their own."""
    for number in range(seed * SEEDS_EACH, (seed + 1) * SEEDS_EACH):
        options = [f"{number}", "--concise", "--no-argc", *SHAPES[seed % len(SHAPES)].split()]
        with tempfile.TemporaryDirectory(prefix="csmith.") as folder:
            source = run(["csmith", "--seed", *options], cwd=folder).decode()
        program = parse(OWN_NAMES.sub(rf"\1_{seed}", source).replace(INCLUDE, ""))
        if len(program.lines()) >= LEAST_LINES:
            yield program


def joined(programs):
    return INCLUDE + "".join(program.text() for program in programs.values())


def native_answers(programs, target, options=("-O0",)):
    """By seed, for those that end well."""
    names, answers = ", ".join(f"main_{seed}" for seed in programs), {}
    source = joined(programs) + RUN_ONE % (names, 30_000 if target == HOST else 999_999)
    with tempfile.TemporaryDirectory(prefix="csmith.") as folder:
        clang = ["clang-22", f"--target={target}-linux-gnu", *C_OPTIONS, *options]
        run([*clang, "-xc", "-"], input=source.encode(), cwd=folder)
        for i, seed in enumerate(programs):
            with suppress(ToolFailed):
                output = run([*emulator(target), f"{folder}/a.out", chr(ord("A") + i)], 5)
                answers[seed] = output.decode().strip()
    return answers


class Csmith(Kind):
    name = prefix = "csmith"
    batch_size = 20
    version = digest([*SHAPES, OWN_NAMES.pattern])

    def __init__(self):
        self.on_host = {}  # the answers of the latest programs, by their text

    def generate_all(self, seeds):
        """For each seed, its first candidate that ends."""
        waiting, chosen = {seed: candidates(seed) for seed in seeds}, {}
        self.on_host = {}
        while waiting:
            programs = {seed: next(others) for seed, others in waiting.items()}
            for seed, answer in native_answers(programs, HOST).items():
                chosen[seed], self.on_host[programs[seed].text()] = programs[seed], answer
                del waiting[seed]
        return dict(sorted(chosen.items()))

    def generate(self, seed):
        return self.generate_all([seed])[seed]

    def source(self, programs):
        calls = "".join(f"    crc32_context = 0xFFFFFFFF;\n    main_{n}();\n" for n in programs)
        return f"{joined(programs)}int main(void)\n{{\n{calls}}}\n"

    def prepare(self, programs, target):
        level = "-O2" if min(programs) // self.batch_size % 10 == 1 else "-O0"
        with tempfile.TemporaryDirectory(prefix="csmith.") as folder:
            Path(folder, "a.c").write_text(self.source(programs))
            convert = [ROOT / "scripts/c-to-mlir", f"--target={target}", level, *C_OPTIONS, "a.c"]
            return Batch(run(convert, cwd=folder))

    def answers(self, programs, target, batch):
        answers = [self.on_host.get(program.text()) for program in programs.values()]
        if target != HOST or None in answers:
            answers = list(native_answers(programs, target).values())
        if len(answers) != len(programs):
            raise ToolFailed("a native build crashed or did not end")
        return answers

    def are_defined(self, programs, target):
        traps = ["-fsanitize=bounds,null,shift,signed-integer-overflow", "-fsanitize-trap=all"]
        builds = [["-O0", *traps], ["-O2"], ["-O0", "-ftrivial-auto-var-init=pattern"]]
        first, *others = (native_answers(programs, target, options) for options in builds)
        return bool(first) and all(other == first for other in others)
