"""Small programs that each dwell on a few kinds of statement, and statements that set up what a
broad mixture seldom reaches. Planted faults that the other programs missed show where."""

from .builder import I8, I16, I32, I64, arrow
from .checksum import observe_unused
from .control import CONTROL, MOST_REPEATS, Graph, branch, choose_kinds, crowd_member
from .idioms import IDIOMS, implied_branch, range_test
from .memory import ACCESSES, Pointer, bounded
from .programs import Programs
from .scalars import COMPUTATIONS, divide

WINDOW_BYTES = 12


def access_window(b, window):
    type_ = b.one_of([I8, I16, I32, I64])
    size = type_.bits // 8
    place = b.offset(window, b.between(0, (WINDOW_BYTES - size) // size) * size)
    if b.chance(0.5):
        return [b.op(type_, f"llvm.load {place} {{alignment = 1}} : !llvm.ptr -> {type_}")]
    return b.line(f"llvm.store {b.pick(type_)}, {place} {{alignment = 1}} : {type_}, !llvm.ptr")


def overlapping_accesses(b):
    """Of several widths, to a few bytes that are not a local's."""
    window = Pointer(b.address_of("array_i8"), I8).place(b, bounded(b, I64, 3))
    with b.scope():
        for _ in range(b.between(3, 8)):
            b.statement(access_window, window)
        observe_unused(b)


def many_entries(b):
    """Loops that are entered at any block, with values that few of their blocks use."""
    if b.repeats * Graph.FUEL > MOST_REPEATS:
        return branch(b)
    types = b.some_types(2)
    with b.scope(repeats=Graph.FUEL):
        crowd = [b.statement(lambda b: [crowd_member(b, b.any_type())]) for _ in range(8)]
        b.visible = {}
        b.show(sum(crowd, []))
        b.unused.clear()
        results = b.multiple(types, f"scf.execute_region {arrow(types)} {{")
        graph = Graph(b, b.between(4, 7))
        graph.parents[1:] = [0] * graph.exit
        graph.emit(types)
        b.line("}")
    return results


class Focused(Programs):
    name = prefix = "focused"
    sizes = [60, 80, 120]

    def choose_kinds(self, b):
        choose_kinds(b)
        subtle = [overlapping_accesses, implied_branch, range_test, divide]
        plain = [*COMPUTATIONS, *IDIOMS, *ACCESSES, *subtle * 2]
        b.plain_kinds = [b.one_of(plain) for _ in range(3)]
        b.control_kinds = [b.one_of([*CONTROL, many_entries, many_entries]) for _ in range(2)]
        b.control_chance = 0.3
