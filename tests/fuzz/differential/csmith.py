"""C programs from Csmith, converted by scripts/c-to-mlir. Clang's native build gives the answer."""

import itertools
import re
import tempfile
from dataclasses import dataclass, field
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
# Csmith's programs need not end. The timer counts CPU time, so a busy machine changes nothing.
TIMER = """
#include <sys/time.h>
__attribute__((constructor)) static void limit(void)
{
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_usec = 40000}, 0);
}
"""


@dataclass(slots=True)
class Program(Statement):
    answers: dict = field(default_factory=dict)

    def answer_on(self, target):
        key = self.text(), target
        if key not in self.answers:
            self.answers[key] = native_answer(*key)
        return self.answers[key]


def parse(source):
    """Each line of a function is a statement, and so is each block with its heading."""
    stack = [Program()]
    for line in source.splitlines():
        parts = stack[-1].parts
        if line.strip().startswith("{"):
            stack.append(Statement([parts.pop(), line]))
            parts.append(stack[-1])
        elif line.strip() == "}":
            stack.pop().parts.append(line)
        elif len(stack) > 1 and line.endswith(";") and not re.match(r" *return", line):
            parts.append(Statement([line]))
        elif line:
            parts.append(line)
    return stack[0]


def native_answer(source, target, options=("-O0",)):
    with tempfile.TemporaryDirectory(prefix="csmith.") as folder:
        clang = ["clang-22", f"--target={target}-linux-gnu", *C_OPTIONS, *options]
        timer = TIMER if target == HOST else ""
        run([*clang, "-xc", "-", "-o", f"{folder}/program"], input=(source + timer).encode())
        return run([*emulator(target), f"{folder}/program"], 5).decode().strip()


def clang_level(seed):
    return "-O2" if seed // Csmith.batch_size % 4 == 3 else "-O0"


class Csmith(Kind):
    name = "csmith"
    batch_size = 10
    prefix = "csmith"
    version = digest(SHAPES)

    def generate(self, seed):
        """The first of a run of Csmith's seeds whose program is large enough, and ends."""
        for number in itertools.count(seed * SEEDS_EACH):
            options = [f"{number}", "--concise", "--no-argc", *SHAPES[seed % len(SHAPES)].split()]
            with tempfile.TemporaryDirectory(prefix="csmith.") as folder:
                program = parse(run(["csmith", "--seed", *options], cwd=folder).decode())
            if len(program.lines()) >= LEAST_LINES:
                try:
                    program.answer_on(HOST)
                    return program
                except ToolFailed as error:
                    if str(error).startswith("clang"):
                        raise

    def prepare(self, programs, target):
        calls = "".join(f"int main{seed}(void); main{seed}();\n" for seed in programs)
        sources = {"main": f"int main(void) {{\n{calls}}}\n"}
        for seed, program in programs.items():
            sources[seed] = f"#define main main{seed}\n{program.text()}"
        with tempfile.TemporaryDirectory(prefix="csmith.") as folder:
            for name, source in sources.items():
                Path(folder, f"{name}.c").write_text(source)
            convert = [ROOT / "scripts/c-to-mlir", f"--target={target}", clang_level(min(programs))]
            files = [f"{name}.c" for name in sources]
            return Batch(run([*convert, *C_OPTIONS, *files], cwd=folder))

    def answers(self, programs, target, batch):
        return [program.answer_on(target) for program in programs.values()]

    def source(self, programs):
        return "".join(program.text() for program in programs.values())

    def are_defined(self, programs, target):
        traps = ["-fsanitize=bounds,null,shift,signed-integer-overflow", "-fsanitize-trap=all"]
        builds = [["-O0", *traps], ["-O2"], ["-O0", "-ftrivial-auto-var-init=pattern"]]
        return all(
            len({native_answer(program.text(), target, options) for options in builds}) == 1
            for program in programs.values()
        )
