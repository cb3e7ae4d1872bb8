#!/usr/bin/env python3
"""Writes a random program on tensors, and what it must print if tensors are values.

    values.py STEM SEED [-]KIND...

The files are STEM.mlir and STEM.expected. A KIND is a group in KINDS, or `all`; `-` takes one away.
Each statement is written together with a Python function that does the same to a dictionary of
tuples, which cannot share memory.
"""

import random
import sys
from pathlib import Path

T = "tensor<4xi32>"
HALF = "tensor<2xi32>"
SPARSE = "tensor<4xi32, #sparse>"
NUM_FUNCTIONS, NUM_ROOTS = 6, 4
PRELUDE = f"""#sparse = #sparse_tensor.encoding<{{map = (i) -> (i : compressed)}}>
#same = affine_map<(i) -> (i)>
#back = affine_map<(i) -> (3 - i)>
func.func private @show(%t: {T}) {{
  %c0 = arith.constant 0 : index
  %pad = arith.constant 0 : i32
  %v = vector.transfer_read %t[%c0], %pad : {T}, vector<4xi32>
  vector.print %v : vector<4xi32>
  return
}}
"""
CONSTANTS = [f"%c{n} = arith.constant {n} : index" for n in range(4)]
CONSTANTS += [f"%n{n} = arith.constant {n} : i32" for n in range(10)]
printed = []


def types(names):
    return ", ".join([T] * len(names))


def typed(names):
    return f"{', '.join(names)} : {types(names)}"


def add(a, b):
    return tuple((x + y) & 0xFFFF for x, y in zip(a, b))


def put(t, at, items):
    return t[:at] + tuple(items) + t[at + len(items):]


class Block:
    """Statements, and the tensors that the next may use."""

    count = 0

    def __init__(self, program, tensors, depth=0, counter=None, in_function=False):
        self.program, self.tensors, self.depth = program, list(tensors), depth
        self.counter, self.in_function = counter, in_function
        self.lines, self.steps = [], []

    @staticmethod
    def fresh(count=1):
        Block.count += count
        return [f"%v{Block.count - k}" for k in range(count)]

    def pick(self, count=1):
        return [random.choice(self.tensors[-random.choice((1, 3, 9)):]) for _ in range(count)]

    def index(self):
        if self.counter and random.random() < 0.7:
            return self.counter, lambda env: env[self.counter]
        n = random.randrange(4)
        return f"%c{n}", lambda env: n

    def define(self, names, text, compute):
        """`compute` gives a list of the values."""
        self.lines.append(f"{', '.join(names)} = {text}" if names else text)
        self.steps.append(lambda env: env.update(zip(names, compute(env) or ())))
        self.tensors += names

    def value(self, text, compute):
        self.define(self.fresh(), text, lambda env: [compute(env)])

    def temporary(self, text):
        [name] = self.fresh()
        self.lines.append(f"{name} = {text}")
        return name

    def fill(self, count):
        if not self.tensors:
            self.splat()
        for _ in range(count):
            choices = self.program.statements
            if self.depth > 1:
                choices = [name for name in choices if name not in NESTING]
            getattr(self, random.choice(choices))()
        for _ in range(random.randrange(3)):
            self.show()
        return self

    def inner(self, arguments=(), counter=None):
        block = Block(self.program, self.tensors + list(arguments), self.depth + 1,
                      counter or self.counter)
        return block.fill(random.randrange(1, 5))

    def text(self):
        return "\n".join(self.lines)

    def run(self, env, results=()):
        for step in self.steps:
            step(env)
        return [env[name] for name in results]

    def condition(self):
        [t], (at, index) = self.pick(), self.index()
        item = self.temporary(f"tensor.extract {t}[{at}] : {T}")
        flag = self.temporary(f"arith.trunci {item} : i32 to i1")
        return flag, lambda env: env[t][index(env)] & 1

    def show(self):
        t = random.choice(self.tensors)
        self.define([], f"func.call @show({t}) : ({T}) -> ()", lambda env: printed.append(env[t]))

    def splat(self):
        n = random.randrange(10)
        self.value(random.choice((f"tensor.splat %n{n} : {T}",
                                  f"tensor.from_elements %n{n}, %n{n}, %n{n}, %n{n} : {T}")),
                   lambda env: (n,) * 4)

    def constant(self):
        items = tuple(random.randrange(3) for _ in range(4))
        self.value(f"arith.constant dense<{list(items)}> : {T}", lambda env: items)

    def insert(self):
        [t], (at, index), n = self.pick(), self.index(), random.randrange(10)
        self.value(f"tensor.insert %n{n} into {t}[{at}] : {T}",
                   lambda env: put(env[t], index(env), [n]))

    def refill(self):
        [t], n = self.pick(), random.randrange(10)
        self.value(f"linalg.fill ins(%n{n} : i32) outs({t} : {T}) -> {T}", lambda env: (n,) * 4)

    def elementwise(self):
        a, b = self.pick(2)
        self.value(f"arith.xori {a}, {b} : {T}",
                   lambda env: tuple(x ^ y for x, y in zip(env[a], env[b])))

    def accumulate(self, source, source_type, step, into, into_type=T):
        return (f"linalg.generic {{indexing_maps = [{'#same' if step > 0 else '#back'}, #same], "
                f'iterator_types = ["parallel"]}} ins({source} : {source_type}) '
                f"outs({into} : {into_type}) {{ ^bb0(%x: i32, %y: i32):\n"
                "%sum = arith.addi %x, %y : i32\n%mask = arith.constant 65535 : i32\n"
                f"%low = arith.andi %sum, %mask : i32\nlinalg.yield %low : i32 }} -> {into_type}")

    def generic(self):
        (a, b), step = self.pick(2), random.choice((1, -1))
        self.value(self.accumulate(a, T, step, b), lambda env: add(env[a][::step], env[b]))

    def slices(self):
        (a, b), n = self.pick(2), random.randrange(10)
        start, to = random.randrange(3), random.randrange(3)
        to, is_changed = random.choice((start, to)), random.random() < 0.7
        part = self.temporary(f"tensor.extract_slice {a}[{start}] [2] [1] : {T} to {HALF}")
        if random.random() < 0.3:
            self.fill(1)
        if is_changed:
            part = self.temporary(f"tensor.insert %n{n} into {part}[%c1] : {HALF}")
        self.value(f"tensor.insert_slice {part} into {b}[{to}] [2] [1] : {HALF} into {T}",
                   lambda env: put(env[b], to,
                                   [env[a][start], n if is_changed else env[a][start + 1]]))

    def view(self):
        [t] = self.pick()
        other = random.choice(("tensor<?xi32>", "tensor<*xi32>"))
        cast = self.temporary(f"tensor.cast {t} : {T} to {other}")
        self.value(f"tensor.cast {cast} : {other} to {T}", lambda env: env[t])

    def reshape(self):
        [t], n, square = self.pick(), random.randrange(10), "tensor<2x2xi32>"
        old = self.temporary(
            f"tensor.expand_shape {t} [[0, 1]] output_shape [2, 2] : {T} into {square}")
        new = self.temporary(f"tensor.insert %n{n} into {old}[%c1, %c0] : {square}")
        self.value(f"tensor.collapse_shape {new} [[0, 1]] : {square} into {T}",
                   lambda env: put(env[t], 2, [n]))

    def select(self):
        (a, b), (flag, is_set) = self.pick(2), self.condition()
        self.value(f"arith.select {flag}, {a}, {b} : {T}", lambda env: env[a if is_set(env) else b])

    def call(self):
        if self.program.functions:
            name, num_arguments, num_results, function = random.choice(self.program.functions)
            arguments, results = self.pick(num_arguments), self.fresh(num_results)
            self.define(results, f"func.call {name}({', '.join(arguments)}) : ({types(arguments)}) "
                        f"-> ({types(results)})", lambda env: function([env[a] for a in arguments]))

    def choose(self):
        flag, is_set = self.condition()
        results = self.fresh(random.randrange(1, 3))
        arms = [(block, block.pick(len(results))) for block in (self.inner(), self.inner())]
        then, otherwise = (f"{{\n{block.text()}\nscf.yield {typed(out)}\n}}" for block, out in arms)

        def compute(env):
            block, out = arms[0 if is_set(env) else 1]
            return block.run(env, out)
        self.define(results, f"scf.if {flag} -> ({types(results)}) {then} else {otherwise}",
                    compute)

    def loop(self, num_carried):
        """The pieces of a loop, and a function that runs it."""
        [counter], carried, trips = self.fresh(), self.fresh(num_carried), random.choice((0, 2, 3))
        first, body = self.pick(num_carried), self.inner(carried, counter)
        out = body.pick(num_carried)

        def compute(env):
            values = [env[name] for name in first]
            for env[counter] in range(trips):
                env.update(zip(carried, values))
                values = body.run(env, out)
            return values
        return counter, f"%c{trips}", carried, first, body.text(), out, compute

    def scf_for(self):
        i, end, carried, first, body, out, compute = self.loop(random.randrange(1, 3))
        pairs = ", ".join(f"{a} = {b}" for a, b in zip(carried, first))
        self.define(self.fresh(len(out)), f"scf.for {i} = %c0 to {end} step %c1 iter_args({pairs}) "
                    f"-> ({types(out)}) {{\n{body}\nscf.yield {typed(out)}\n}}", compute)

    def scf_while(self):
        i, end, carried, first, body, out, compute = self.loop(random.randrange(1, 3))
        results, before = self.fresh(len(out)), self.fresh(len(out))
        pairs = ", ".join(f"{a} = {b}" for a, b in zip(before, first))
        all_types = f"{types(out)}, index"
        self.define(results + [f"{i}_end"], f"""scf.while ({pairs}, {i}_now = %c0)
: ({all_types}) -> ({all_types}) {{
{i}_more = arith.cmpi ult, {i}_now, {end} : index
scf.condition({i}_more) {', '.join(before)}, {i}_now : {all_types}
}} do {{ ^bb0({', '.join(f'{a}: {T}' for a in carried)}, {i}: index):
{body}
{i}_next = arith.addi {i}, %c1 : index
scf.yield {', '.join(out)}, {i}_next : {all_types}
}}""", compute)
        self.tensors.pop()

    def affine_for(self):
        i, end, _, _, body, _, compute = self.loop(0)
        self.define([], f"affine.for {i} = 0 to {end[2:]} {{\n{body}\n}}", compute)

    def scf_parallel(self):
        i, end, _, _, body, _, compute = self.loop(0)
        self.define([], f"scf.parallel ({i}) = (%c0) to ({end}) step (%c1) {{\n{body}\n}}", compute)

    def forall(self):
        [i, shared], [t] = self.fresh(2), self.pick()
        body = self.inner(counter=i)
        [source], one = body.pick(), "tensor<1xi32>"
        self.value(f"""scf.forall ({i}) in (3) shared_outs({shared} = {t}) -> {T} {{
{body.text()}
{i}_part = tensor.extract_slice {source}[%c1] [1] [1] : {T} to {one}
scf.forall.in_parallel {{
tensor.parallel_insert_slice {i}_part into {shared}[{i}] [1] [1] : {one} into {T}
}}
}}""", lambda env: put(env[t], 0, [body.run(env, [source])[0][1] for env[i] in range(3)]))

    def branches(self):
        if not self.in_function:
            return
        i, end, carried, first, body, out, compute = self.loop(random.randrange(3))
        label, results = f"^{i[1:]}", self.fresh(len(out))

        def edge(counter, values):
            return f"({', '.join([counter, *values])} : {', '.join(['index'] + [T] * len(values))})"
        self.lines.append(f"""cf.br {label}{edge('%c0', first)}
{label}({', '.join([f'{i}: index'] + [f'{a}: {T}' for a in carried])}):
{i}_more = arith.cmpi ult, {i}, {end} : index
cf.cond_br {i}_more, {label}_body, {label}_end{edge(i, carried)}
{label}_body:
{body}
{i}_next = arith.addi {i}, %c1 : index
cf.br {label}{edge(f'{i}_next', out)}
{label}_end({', '.join([f'{i}_end: index'] + [f'{a}: {T}' for a in results])}):""")
        self.steps.append(lambda env: env.update(zip(results, compute(env))))
        self.tensors += results

    def through_sparse(self):
        [t] = self.pick()
        sparse = self.temporary(f"sparse_tensor.convert {t} : {T} to {SPARSE}")
        if random.random() < 0.5:
            twice = self.temporary(
                'linalg.generic {indexing_maps = [#same], iterator_types = ["parallel"]} '
                f"outs({sparse} : {SPARSE}) {{ ^bb0(%x: i32):\n"
                f"%y = arith.muli %x, %n2 : i32\nlinalg.yield %y : i32 }} -> {SPARSE}")
            self.value(f"sparse_tensor.convert {twice} : {SPARSE} to {T}",
                       lambda env: tuple(2 * x for x in env[t]))
        [into] = self.pick()
        self.value('linalg.generic {indexing_maps = [#same, #same], iterator_types = ["parallel"]} '
                   f"ins({sparse} : {SPARSE}) outs({into} : {T}) {{ ^bb0(%x: i32, %y: i32):\n"
                   f"%z = arith.xori %x, %y : i32\nlinalg.yield %z : i32 }} -> {T}",
                   lambda env: tuple(x ^ y for x, y in zip(env[t], env[into])))


KINDS = {
    "plain": "show splat constant insert insert refill elementwise generic view reshape",
    "slices": "slices", "select": "select", "calls": "call call", "if": "choose", "for": "scf_for",
    "while": "scf_while", "forall": "forall", "affine": "affine_for", "parallel": "scf_parallel",
    "branches": "branches", "sparse": "through_sparse",
}
NESTING = "choose scf_for scf_while forall affine_for scf_parallel".split()


class Program:
    def __init__(self, kinds):
        self.statements = " ".join(KINDS[kind] for kind in kinds).split()
        self.functions, self.text = [], PRELUDE

    def function(self, name, num_arguments, num_results, length):
        arguments = Block.fresh(num_arguments)
        body = Block(self, arguments, in_function=True).fill(length)
        out = body.pick(num_results)
        parameters = ", ".join(f"{a}: {T}" for a in arguments)
        lines = [f"func.func private {name}({parameters}) -> ({types(out)}) {{", *CONSTANTS,
                 body.text(), f"return {typed(out) if out else ''}", "}\n"]
        self.text += "\n".join(lines)
        return name, num_arguments, num_results, lambda v: body.run(dict(zip(arguments, v)), out)


def main(stem, seed, *words):
    random.seed(int(seed))
    kinds = [kind for kind in KINDS if {kind, "all"} & {*words} and f"-{kind}" not in words]
    program = Program(kinds)
    for k in range(NUM_FUNCTIONS):
        shape = random.randrange(3), random.randrange(1, 4), random.randrange(4)
        program.functions.append(program.function(f"@f{k}", *shape))
    calls = ""
    for k in range(NUM_ROOTS):
        program.function(f"@root{k}", 0, 0, 12)[-1]([])
        calls += f"call @root{k}() : () -> ()\n"
    Path(f"{stem}.mlir").write_text(f"{program.text}func.func @main() {{\n{calls}return\n}}\n")
    Path(f"{stem}.expected").write_text("".join(f"( {', '.join(map(str, t))} )\n" for t in printed))


main(*sys.argv[1:])
