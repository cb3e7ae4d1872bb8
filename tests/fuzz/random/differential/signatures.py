"""Random C signatures, called from mlir-tjit's code into GCC's and the other way round. One text
is compiled by both, and GCC calling itself gives the answer."""

import random
import tempfile
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from .builder import Dice
from .corpus import Batch, digest
from .kind import Kind
from .statement import Statement
from .tools import ROOT, c_compiler, emulator, run

INTEGERS = ["_Bool", "signed char", "unsigned char", "short", "unsigned short", "int", "unsigned"]
WORDS = ["int", "long", "long", "char *"]
FLOATS = ["float", "double"]
RARE = ["long double", "__int128", "_Float16", "_Complex float", "_Complex double"]
VECTORS = {
    "floats2": ("float", 2),
    "floats4": ("float", 4),
    "longs2": ("long", 2),
    "bytes8": ("signed char", 8),
    "shorts4": ("short", 4),
    "ints2": ("int", 2),
    "longs1": ("long", 1),
    "halves4": ("_Float16", 4),
}
PROMOTED = [*INTEGERS[:5], "float", "_Float16"]  # these cannot follow an ellipsis

HEAD = """
#ifdef __riscv
#define _Float16 short /* which GCC 12 lacks there */
#endif
typedef float floats2 __attribute__((vector_size(8))), floats4 __attribute__((vector_size(16)));
typedef long longs2 __attribute__((vector_size(16))), longs1 __attribute__((vector_size(8)));
typedef signed char bytes8 __attribute__((vector_size(8)));
typedef short shorts4 __attribute__((vector_size(8)));
typedef int ints2 __attribute__((vector_size(8)));
typedef _Float16 halves4 __attribute__((vector_size(8)));
int printf(const char *, ...);
#ifdef __clang__
#define OURS(name) jit_##name
#define DIRECT(name) name
#define MISALIGNMENT 0
extern unsigned long checksum;
#else
#define OURS(name) cc_##name
#define DIRECT(name) callee
#define MISALIGNMENT ((unsigned long)__builtin_frame_address(0) % 16)
unsigned long checksum;
#endif
#define MIX(x) (sum = (sum ^ sum >> 29 ^ (unsigned long)(x)) * 1000003)
/* Values that stay in every callee-saved register across a call. */
static volatile long word = 5;
static volatile double real = 7;
#define EACH(X) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10)
#define HOLD(i) long w##i = word + i; double r##i = real + i;
#define CHECK(i) sum += w##i * word + (long)(r##i * real);
"""

PROGRAM = """{types}
typedef {result} Callee{n}({parameters});
Callee{n} cc_callee{n};
void cc_caller{n}(Callee{n} *);
__attribute__((noinline)) {result} OURS(callee{n})({parameters})
{{
    unsigned long sum = checksum + MISALIGNMENT;
    {hold}
    {receive}
    {check}
    checksum = sum;
    {give};
}}
void OURS(caller{n})(Callee{n} *callee)
{{
    {hold}
    {take}{callee}({arguments});
    unsigned long sum = checksum;
    {mix_result}
    {check}
    checksum = sum;
}}
static void both_ways{n}(void)
{{
    checksum = 0;
    OURS(caller{n})(cc_callee{n});
    printf("%lx ", checksum);
    checksum = 0;
    cc_caller{n}(OURS(callee{n}));
    printf("%lx\\n", checksum);
}}
"""


@dataclass
class CType:
    name: str
    leaves: list  # (a path from a value of it, the scalar type there)
    definition: str = ""  # with those of its members

    def mix(self, value):
        return " ".join(mix_scalar(value + path, scalar) for path, scalar in self.leaves)

    def literal(self, dice, bits):
        """`bits` spells a number from which the leaves are made."""
        values = [(path, scalar_from(dice, scalar, bits)) for path, scalar in self.leaves]
        stores = " ".join(f"x{path} = {value};" for path, value in values)
        return f"({{ {self.name} x = {{0}}; {stores} x; }})"


def mix_scalar(value, scalar):
    if scalar == "__int128":
        return f"MIX({value}); MIX({value} >> 64);"
    if scalar.startswith("_Complex"):
        return f"MIX((long)(__real__ {value} * 0x1p30)); MIX((long)(__imag__ {value} * 0x1p30));"
    return f"MIX((long)({value} * 0x1p30));" if is_real(scalar) else f"MIX({value});"


def is_real(scalar):
    return scalar in (*FLOATS, "long double", "_Float16")


def scalar_from(dice, scalar, bits):
    word = f"({bits} ^ {dice.bits(64):#x}UL)"
    if scalar.startswith("_Complex"):
        return f"(int){word} / 256 + (short){word} * 1.0i"
    if scalar == "_Float16":
        return f"(signed char){word}"
    if is_real(scalar):
        return f"(int){word} / 1024.0"
    if scalar == "__int128":
        return f"(__int128)(long){word} * {dice.bits(62)}"
    return f"{word} & 1" if scalar == "_Bool" else f"({scalar}){word}"


class Signature(Statement):
    """Its statements are its parameters."""

    def __init__(self, seed):
        super().__init__()
        self.seed, self.num_structs = seed, 0
        dice = self.dice = Dice(random.Random(seed))
        everything = [*INTEGERS, *WORDS, *FLOATS * 3, *RARE, *VECTORS]
        families = [INTEGERS + WORDS, FLOATS, WORDS + FLOATS, ["_Float16"], [*VECTORS, "_Float16"]]
        self.scalars = dice.one_of([everything] * 3 + families)
        self.struct_chance = dice.one_of([0, 0.2, 0.6])
        count = dice.between(0, dice.one_of([4, 12, 24]))
        first_variadic = dice.between(1, count + 1) if dice.chance(0.25) else count
        for i in range(count):
            type_ = self.any_type(0)
            if i >= first_variadic and type_.name in PROMOTED:
                type_ = self.scalar("double")
            value = type_.literal(dice, dice.one_of(["0", "word"]))
            self.parts.append(Statement([(f"a{i}", type_, value, i >= first_variadic)]))
        self.result = None if dice.chance(0.1) else self.any_type(0)
        self.returned = self.result and self.result.literal(dice, "sum")
        self.is_direct, self.has_pressure = dice.chance(0.5), dice.chance(0.4)

    def scalar(self, name):
        element, lanes = VECTORS.get(name, (name, 0))
        return CType(name, [(f"[{i}]", element) for i in range(lanes)] or [("", name)])

    def any_type(self, depth):
        dice = self.dice
        if not dice.chance(self.struct_chance / (1 + 3 * depth)) or depth == 2:
            return self.scalar(dice.one_of(self.scalars))
        members = [self.any_type(depth + 1) for _ in range(dice.between(1, dice.one_of([2, 5])))]
        members = [members[0]] * len(members) if dice.chance(0.3) else members
        self.num_structs += 1
        is_union = dice.chance(0.1)
        name = f"{'union' if is_union else 'struct'} s{self.seed}_{self.num_structs}"
        fields, leaves = "", []
        for i, member in enumerate(members):
            length = dice.one_of([0] * 8 + [1, 2, 3, 7]) if len(member.leaves) < 3 else 0
            aligned = " __attribute__((aligned(16)))" * dice.chance(0.03)
            fields += f" {member.name} m{i}{f'[{length}]' * bool(length)}{aligned};"
            places = [f".m{i}[{k}]" for k in range(length)] or [f".m{i}"]
            if i == 0 or not is_union:
                leaves += [(at + path, leaf) for at in places for path, leaf in member.leaves]
        inner = "".join(dict.fromkeys(member.definition for member in members))
        return CType(name, leaves, f"{inner}{name} {{{fields} }};\n")

    def text(self):
        parameters, result = self.lines(), self.result
        named = [p for p in parameters if not p[3]] or parameters[:1]
        variadic = [p for p in parameters if p not in named]
        receive = [type_.mix(name) for name, type_, *_ in named]
        if variadic:
            receive.append(f"__builtin_va_list list; __builtin_va_start(list, {named[-1][0]});")
            for name, type_, *_ in variadic:
                fetch = f"{type_.name} {name} = __builtin_va_arg(list, {type_.name});"
                receive.append(f"{fetch} {type_.mix(name)}")
            receive.append("__builtin_va_end(list);")
        declared = [f"{type_.name} {name}" for name, type_, *_ in named] + ["..."] * bool(variadic)
        return PROGRAM.format(
            n=self.seed,
            types="".join(t.definition for t in [result, *(p[1] for p in parameters)] if t),
            result=result.name if result else "void",
            parameters=", ".join(declared) or "void",
            receive="\n    ".join(receive),
            give=f"return {self.returned or ''}",
            take=f"{result.name} result = " if result else "",
            callee=f"DIRECT(cc_callee{self.seed})" if self.is_direct else "callee",
            arguments=",\n        ".join(value for _, _, value, _ in parameters),
            mix_result=result.mix("result") if result else "",
            hold="EACH(HOLD)" * self.has_pressure,
            check="EACH(CHECK)" * self.has_pressure,
        )


class Signatures(Kind):
    name = "signatures"
    prefix = "signature"
    batch_size = 25

    @cached_property
    def version(self):
        return digest([self.source(self.generate_all(range(100)))])

    def generate(self, seed):
        return Signature(seed)

    def source(self, programs):
        calls = "".join(f"    both_ways{seed}();\n" for seed in programs)
        texts = [program.text() for program in programs.values()]
        return "".join([HEAD, *texts, f"int main(void)\n{{\n{calls}}}\n"])

    def prepare(self, programs, target):
        level = "-O2" if min(programs) // self.batch_size % 2 else "-O0"
        with tempfile.TemporaryDirectory(prefix="signatures.") as folder:
            Path(folder, "a.c").write_text(self.source(programs))
            run([c_compiler(target), *"-w -O1 -fPIC -shared a.c -o a.so".split()], cwd=folder)
            convert = [ROOT / "scripts/c-to-mlir", f"--target={target}", level, "-w", "a.c"]
            return Batch(run(convert, cwd=folder), library=Path(folder, "a.so").read_bytes())

    def answers(self, programs, target, batch):
        """The library has a `main` too."""
        with tempfile.TemporaryDirectory(prefix="signatures.") as folder:
            Path(folder, "a.so").write_bytes(batch.library)
            run([c_compiler(target), f"{folder}/a.so"], cwd=folder)
            return run([*emulator(target), f"{folder}/a.out"], 10).decode().splitlines()
