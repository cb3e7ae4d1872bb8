"""Writes a program that runs structured ops at random sizes and strides, of which the types give
all, some or none. It prints a hash of every buffer after each op, gaps included. Each buffer starts
or ends at a page that cannot be touched.

    cases.py PATTERN[,PATTERN...] [CASES [SEED [ITERATIONS]]]
"""

import fnmatch
import random
import re
import sys
from dataclasses import dataclass

from ops import OPS

SIZES = (1, 1, 2, 3, 4, 5, 7, 8, 9, 12, 14, 16, 17, 24, 28, 31, 33, 40, 70, 130, 270, 331, 660)
OWN = "attributes {no_inline}"
GUARD_BYTES = 65536
BITS = {"f8E5M2": 8, "f16": 16, "bf16": 16, "f32": 32, "f64": 64}
BITS |= {f"i{bits}": bits for bits in (1, 4, 8, 16, 32, 64, 128)}
BITS |= {"complex<f32>": 64, "vector<2xi32>": 64}
# Integers, and floats that are only moved or added, cannot grow into NaNs.
MAY_SHARE = ("map-add", "map-transpose", "map-index", "product-batch", "type-i")


def make_element(element: str) -> str:
    """Makes %x from the random bits of %h and %high."""
    real = "f64" if element == "f64" else "f32"
    number = f"""%n = arith.trunci %high : i64 to i24
        %f = arith.sitofp %n : i24 to {real}
        %scale = arith.constant 3.3e-7 : {real}
        %{"x" if element == real else "y"} = arith.mulf %f, %scale : {real}\n"""
    if element == "vector<2xi32>":
        return f"%x = llvm.bitcast %h : i64 to {element}"
    if element == "complex<f32>":
        return f"{number}%x = complex.create %y, %f : {element}"
    if element[0] != "i":
        return number + ("" if element == real else f"%x = arith.truncf %y : f32 to {element}")
    if element == "i64":
        return "%x = arith.addi %high, %h : i64"
    if element == "i128":
        return "%x = arith.extsi %h : i64 to i128"
    return f"%x = arith.trunci %high : i64 to {element}"


def widen_element(element: str) -> str:
    """Makes the i64 %wide from %x."""
    bits = BITS[element]
    if element == "vector<2xi32>":
        return f"%wide = llvm.bitcast %x : {element} to i64"
    if element == "complex<f32>":
        return f"%wide = complex.bitcast %x : {element} to i64"
    if element == "i128":
        return """%shift = arith.constant 40 : i128
            %middle = arith.shrui %x, %shift : i128
            %wide = arith.trunci %middle : i128 to i64"""
    return f"""%i = arith.bitcast %x : {element} to i{bits}
        %wide = arith.{"extui" if bits < 64 else "bitcast"} %i : i{bits} to i64"""


def helpers(element: str) -> str:
    """The elements of a buffer are those from %first to %end of %size."""
    flat = f"memref<?x{element}>"
    place = "%size: index, %first: index, %end: index"
    return f"""
    func.func @"guard {element}"(%m: {flat}, %size: index, %access: i32) {{
      %low = memref.extract_aligned_pointer_as_index %m : {flat} -> index
      %high = affine.apply affine_map<()[a, n] -> (a + n * {size_of(element)} - {GUARD_BYTES})>
        ()[%low, %size]
      %length = arith.constant {GUARD_BYTES} : index
      %0 = call @mprotect(%low, %length, %access) : (index, index, i32) -> i32
      %1 = call @mprotect(%high, %length, %access) : (index, index, i32) -> i32
      return
    }}
    func.func @"new {element}"({place}, %seed: i64) -> {flat} {OWN} {{
      %m = memref.alloc(%size) {{alignment = {GUARD_BYTES}}} : {flat}
      %prime = arith.constant 6364136223846793005 : i64
      %shift = arith.constant 36 : i64
      affine.for %k = %first to %end iter_args(%old = %seed) -> i64 {{
        %p = arith.muli %old, %prime : i64
        %h = arith.addi %p, %prime : i64
        %high = arith.shrui %h, %shift : i64
        {make_element(element)}
        memref.store %x, %m[%k] : {flat}
        affine.yield %h : i64
      }}
      %none = arith.constant 0 : i32
      call @"guard {element}"(%m, %size, %none) : ({flat}, index, i32) -> ()
      return %m : {flat}
    }}
    func.func @"show {element}"(%m: {flat}, {place}) {OWN} {{
      %prime = arith.constant 1099511628211 : i64
      %hash = affine.for %k = %first to %end iter_args(%old = %prime) -> i64 {{
        %x = memref.load %m[%k] : {flat}
        {widen_element(element)}
        %p = arith.muli %old, %prime : i64
        %h = arith.addi %p, %wide : i64
        affine.yield %h : i64
      }}
      vector.print %hash : i64
      %read_write = arith.constant 3 : i32
      call @"guard {element}"(%m, %size, %read_write) : ({flat}, index, i32) -> ()
      memref.dealloc %m : {flat}
      return
    }}"""


def size_of(element: str) -> int:
    return (BITS[element] + 7) // 8


@dataclass
class View:
    shape: list[int]
    strides: list[int]
    offset: int
    extent: int  # of a buffer that just holds it


def random_view(rng: random.Random, shape: list[int], is_dense: bool) -> View:
    style = "dense" if is_dense else rng.choice(("gaps", "steps", "permuted", "reversed", "zero"))
    order = list(reversed(range(len(shape))))
    if style == "permuted":
        rng.shuffle(order)
    strides, stride = [0] * len(shape), rng.choice((2, 3)) if style == "steps" else 1
    for k in order:
        strides[k] = stride
        stride = stride * max(shape[k], 1) + (rng.randrange(4) if style == "gaps" else 0)
    if shape and style in ("reversed", "zero"):
        strides[rng.randrange(len(shape))] *= -1 if style == "reversed" else 0
    spans = [stride * max(size - 1, 0) for stride, size in zip(strides, shape)]
    offset = rng.choice((0, 0, 0, 1)) - sum(span for span in spans if span < 0)
    return View(shape, strides, offset, offset + sum(span for span in spans if span > 0) + 1)


def hide(rng: random.Random, numbers: list[int], style: str, kept: int) -> list[str]:
    """Puts `?` for those that the type is not to give. The style "sizes" gives only `kept`."""
    chance = {"all": 0, "some": 0.3, "sizes": 1, "none": 1}[style]
    shown = [rng.random() >= chance or (style == "sizes" and n == kept) for n in numbers]
    return [str(n) if is_shown else "?" for n, is_shown in zip(numbers, shown)]


def cast(rng: random.Random, name: str, view: View, element: str, style: str) -> tuple[str, str]:
    """Returns the text after the buffer in a memref.reinterpret_cast, and the result's type."""
    sizes, strides = hide(rng, view.shape, style, -1), hide(rng, view.strides, style, 1)
    shape = "".join(f"{size}x" for size in sizes)
    result = f"memref<{shape}{element}, strided<[{', '.join(strides)}], offset: ?>>"
    lists = [
        ", ".join(f"%c{n}" if shown == "?" else shown for n, shown in zip(*pair))
        for pair in ((view.shape, sizes), (view.strides, strides))
    ]
    operands = f"offset: [%c{view.offset}], sizes: [{lists[0]}], strides: [{lists[1]}]"
    return f"memref.reinterpret_cast {name} to {operands} : memref<?x{element}> to {result}", result


class Op:
    def __init__(self, name: str) -> None:
        self.name = name
        self.loops, operands, types, self.form = OPS[name]
        inputs, outputs = (side.split(" ") for side in operands.split(" -> "))
        self.num_inputs = len(inputs)
        self.subscripts = [each.split(",") if each else [] for each in inputs + outputs]
        self.elements = (types.split() * len(self.subscripts))[: len(self.subscripts)]

    def text(self, types: list[str]) -> str:
        def group(part: slice) -> str:
            names = [f"%m{i}" for i in range(len(types))]
            return f"({', '.join(names[part])} : {', '.join(types[part])})"

        loops = ", ".join(self.loops)
        maps = ", ".join(f"affine_map<({loops}) -> ({','.join(each)})>" for each in self.subscripts)
        operands = f"ins{group(slice(self.num_inputs))} outs{group(slice(self.num_inputs, None))}"
        if callable(self.form):
            return self.form(maps, operands)
        moved = "".join(self.subscripts[-1])
        kinds = ", ".join('"parallel"' if x in moved else '"reduction"' for x in self.loops)
        arguments = ", ".join(f"%{x}: {element}" for x, element in zip("xyz", self.elements))
        return f"""linalg.generic {{indexing_maps = [{maps}], iterator_types = [{kinds}]}}
            {operands} {{\n^bb0({arguments}):\n{self.form}\n}}"""

    def shapes(self, rng: random.Random, budget: int, may_be_empty: bool) -> list[list[int]]:
        trips = {}
        for loop in rng.sample(self.loops, len(self.loops)):
            is_short = len(self.loops) > 4 and rng.random() < (0.9 if loop in "nij" else 0.1)
            trips[loop] = rng.choice([n for n in SIZES if n <= min(budget, 3 if is_short else n)])
            budget //= trips[loop]
        if may_be_empty and rng.random() < 0.06:
            trips[rng.choice(self.loops)] = 0
        last = {loop: max(count - 1, 0) for loop, count in trips.items()}
        return [
            [trips[x] if x in trips else eval(x, {}, last) + 1 for x in each]
            for each in self.subscripts
        ]

    def case(self, rng: random.Random, number: int, budget: int) -> str:
        """A function that makes views, perhaps of one buffer, and one that runs the op on them."""
        style = rng.choice(("all", "all", "all", "some", "sizes", "none"))
        is_dense = rng.random() < 0.5
        shapes = self.shapes(rng, budget, style in ("sizes", "none"))
        views = [random_view(rng, shape, is_dense or rng.random() < 0.5) for shape in shapes]
        owners = list(range(len(views)))
        if self.name.startswith(MAY_SHARE) and rng.random() < 0.3:
            owners[-1] = 0
        before, after = [f'vector.print str "{number} {self.name} {style} {views} {owners}\\n"'], []
        for b in sorted(set(owners)):
            shared = [view for view, owner in zip(views, owners) if owner == b]
            element, extent = self.elements[b], max(view.extent for view in shared)
            guard = GUARD_BYTES // size_of(element)
            size = (extent // guard + 3) * guard
            first = rng.choice((guard, size - guard - extent))
            for view in shared:
                view.offset += first
            place, flat = f"%c{size}, %c{first}, %c{first + extent}", f"memref<?x{element}>"
            before.append(f"%s{b} = arith.constant {rng.getrandbits(60)} : i64")
            signature = f"(index, index, index, i64) -> {flat}"
            before.append(f'%b{b} = call @"new {element}"({place}, %s{b}) : {signature}')
            signature = f"({flat}, index, index, index) -> ()"
            after.append(f'call @"show {element}"(%b{b}, {place}) : {signature}')
        types = []
        for i, view in enumerate(views):
            text, result = cast(rng, f"%b{owners[i]}", view, self.elements[i], style)
            before.append(f"%m{i} = {text}")
            types.append(result)
        operands = ", ".join(f"%m{i}" for i in range(len(views)))
        call = f"call @op{number}({operands}) : ({', '.join(types)}) -> ()"
        body = "\n".join([*before, call, *after])
        constants = sorted(set(re.findall(r"%c(-?\d+)", body)))
        body = "".join(f"%c{n} = arith.constant {n} : index\n" for n in constants) + body
        parameters = ", ".join(f"%m{i}: {each}" for i, each in enumerate(types))
        return f"""func.func @op{number}({parameters}) {OWN} {{\n{self.text(types)}\nreturn\n}}
            func.func @case{number}() {OWN} {{\n{body}\nreturn\n}}"""


def main(patterns: str, count: str = "20", seed: str = "1", iterations: str = "100000") -> None:
    rng = random.Random(int(seed))
    ops = [Op(name) for each in patterns.split(",") for name in fnmatch.filter(OPS, each)]
    parts = ["func.func private @mprotect(index, index, i32) -> i32"]
    parts += [helpers(each) for each in sorted({x for op in ops for x in op.elements})]
    cases = [op for op in ops for _ in range(int(count))]
    parts += [op.case(rng, number, int(iterations)) for number, op in enumerate(cases)]
    calls = "\n".join(f"call @case{number}() : () -> ()" for number in range(len(cases)))
    print(re.sub(r"\n\s+", "\n", "\n".join(parts)), f"func.func @main() {{\n{calls}\nreturn\n}}")


main(*sys.argv[1:])
