"""Removes ops from a failing program, for as long as it still fails."""

from collections.abc import Callable

from .program import Block, Op, Program, Value
from .values import Unsuitable


def all_blocks(program: Program) -> list[Block]:
    return [block for function in program.functions() for block in function.body.walk()]


def stand_in(op: Op, block: Block, result: Value) -> Value | None:
    """An earlier tensor of the same type, whose elements are all specified."""
    earlier = block.ops[:block.ops.index(op)]
    known = [value for other in earlier if "dense<" in other.text for value in other.results]
    fits = [value for value in op.operands + known if value.type == result.type]
    return fits[0] if fits and not isinstance(result.type, str) else None


def try_without(program: Program, block: Block, op: Op, fails: Callable[[Program], bool]) -> bool:
    ops = [other for each in all_blocks(program) for other in each.ops]
    used = [result for result in op.results if any(result in other.operands for other in ops)]
    replacements = [(result, new) for result in used if (new := stand_in(op, block, result))]
    if len(replacements) < len(used):
        return False
    saved, order = [(other, other.text, other.operands) for other in ops], block.ops[:]
    block.ops.remove(op)
    for other in ops:
        for old, new in replacements:
            other.replace(old, new)
    try:
        if fails(program):
            return True
    except (Unsuitable, TypeError):  # the second if it now reads what tensor.empty gave
        pass
    block.ops = order
    for other, text, operands in saved:
        other.text, other.operands = text, operands
    return False


def reduce(program: Program, fails: Callable[[Program], bool]) -> None:
    is_changed = True
    while is_changed:
        is_changed = False
        for block in all_blocks(program):
            for op in block.ops[-2::-1]:
                if block in all_blocks(program):
                    is_changed |= try_without(program, block, op, fails)
