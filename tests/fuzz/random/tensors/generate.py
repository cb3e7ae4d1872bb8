"""Makes the program of a seed."""

from collections.abc import Collection
from itertools import count
from random import Random

from . import control, linalg_ops, tensor_ops
from .builder import Builder, Plan
from .program import ARGUMENT_SIZES, Block, Function, Program, Value
from .values import ELEMENTS, RAGGED, Tensor, Type, Unsuitable

STATEMENTS = tensor_ops.STATEMENTS + linalg_ops.STATEMENTS + control.STATEMENTS
FUSIBLE = ("splat extract_slice insert_slice update_slice collapse expand pad concat elementwise "
           "select_each fill copy binary transpose broadcast matmul convolve reduce generic")
NAMES = sorted({statement.__name__ for statement in STATEMENTS})


def random_plan(seed: int, random: Random, without: Collection[str]) -> Plan:
    """Few sizes make tensors fit each other, and few kinds of statement make rare pairs common."""
    allowed = [statement for statement in STATEMENTS if statement.__name__ not in without]
    if random.random() < 0.25:  # long runs of ops that may be fused
        allowed = [s for s in allowed if s.__name__ in FUSIBLE.split()] or allowed
    statements = random.sample(allowed, min(len(allowed), random.choice([6, 12, 24, 99])))
    sizes = random.choices([1, 2, 2, 3, 3, 4, 4, 5, 6], k=random.randint(1, 3))
    if random.random() < 0.15:  # enough for a kernel's whole tiles and its edges
        sizes[0] = random.choice([8, 9, 16, 17, 19])
    if random.random() < 0.02:  # too much for the stack
        sizes = [random.choice([24, 33])]
    return Plan(seed, random, random.choice(ELEMENTS), sizes, random.choice([0, 0.3, 0.5, 1]),
                statements, random.choice([8, 20, 40]), random.choice([0, 0.05, 0.3]))


def as_row(b: Builder, tensor: Value) -> Value:
    """For the host, which knows one type."""
    tensor, row = b.ranked(tensor), b.type(RAGGED)
    old = tensor.tensor
    if old.rank == 1:
        return b.cast(tensor, row)
    if not old.rank:
        return b.shaped(RAGGED)
    whole = b.cast(tensor, old.opaque())
    return b.define(row, f"tensor.collapse_shape {whole} {[list(range(old.rank))]} : {whole.type} "
                    f"into {row}", [whole], lambda t: Tensor((len(t.data),), t.data))


def try_program(plan: Plan) -> Program:
    params = [Value("%one", "index")]
    params += [Value(f"%argument{n}", Type(plan.element, (n,), (True,))) for n in ARGUMENT_SIZES]
    row = Type(plan.element, RAGGED, (True,))
    entry = Function(f"program{plan.seed}", Block(params), [row, row], "",
                     "attributes {llvm.emit_c_interface}", is_shuffled=plan.seed % 4 == 0)
    b = Builder(plan, entry, 0)
    while plan.budget > 0:
        b.fill(3)
    for tensor in b.scope.tensors[-8:]:
        if b.chance(0.5):
            b.observe(tensor)
    results = [as_row(b, b.any_tensor()) for _ in entry.results]
    b.end(f"func.return {results[0]}, {results[1]} : {results[0].type}, {results[1].type}", results)
    return Program(plan.seed, plan.element, entry)


def generate(seed: int, without: Collection[str]) -> tuple[Program, str]:
    """With its answer."""
    for attempt in count():
        program = try_program(random_plan(seed, Random(f"{seed} {attempt}"), without))
        try:
            return program, program.answer()
        except Unsuitable:
            continue
    raise AssertionError
