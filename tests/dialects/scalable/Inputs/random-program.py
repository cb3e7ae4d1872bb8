"""Prints a random program with more scalable vectors and masks alive than there are registers.

Its functions have each streaming mode, and call one another. Usage: random-program.py SEED
"""

import random
import sys

rng = random.Random(int(sys.argv[1]))
MASKS = {f"vector<[{n}]x{e}>": f"vector<[{n}]xi1>" for n, e in
         [(4, "i32"), (4, "f32"), (8, "i32"), (2, "i32"), (16, "i8")]}
SCALABLE = list(MASKS) + sorted(set(MASKS.values()))
FIXED = ["i32", "f32", "vector<4xi32>"]
MODES = ["", "arm_locally_streaming", "arm_streaming", "arm_streaming_compatible"]
lines = []
functions = []  # name, mode, parameters, results


def element(kind):
    return kind.split("x")[-1].rstrip(">")


def define(pool, kind, text):
    name = f"%v{len(lines)}"
    lines.append(f"{name} = {text}")
    pool.append((name, kind))
    return name


def pick(pool, kind):
    names = [name for name, other in pool if other == kind]
    return rng.choice(names) if names and rng.random() < 0.95 else fresh(pool, kind)


def fresh(pool, kind):
    if kind == "i32":
        return define(pool, kind, f"arith.constant {rng.randrange(-9, 99)} : i32")
    if element(kind) == "f32":
        whole = kind.replace("f32", "i32")
        return define(pool, kind, f"arith.sitofp {pick(pool, whole)} : {whole} to {kind}")
    if rng.random() < 0.3:
        number = rng.choice(["true", "false"]) if element(kind) == "i1" else rng.randrange(3) * 37
        return define(pool, kind, f"arith.constant dense<{number}> : {kind}")
    if element(kind) == "i1":
        count = define([], "", f"arith.constant {rng.randrange(-1, 20)} : index")
        return define(pool, kind, f"vector.create_mask {count} : {kind}")
    if kind in MASKS and rng.random() < 0.6:
        return define(pool, kind, f"llvm.intr.stepvector : {kind}")
    scalar = pick(pool, "i32")
    if element(kind) == "i8":
        scalar = define([], "", f"arith.trunci {scalar} : i32 to i8")
    return define(pool, kind, f"vector.broadcast {scalar} : {element(kind)} to {kind}")


def compute(pool):
    kind = rng.choice(SCALABLE + FIXED)
    a, b = pick(pool, kind), pick(pool, kind)
    choice = rng.random()
    is_float = element(kind) == "f32"
    if kind in MASKS and choice < 0.25:
        compare = "cmpf olt" if is_float else "cmpi slt"
        define(pool, MASKS[kind], f"arith.{compare}, {a}, {b} : {kind}")
    elif kind in MASKS and choice < 0.5:
        mask = pick(pool, MASKS[kind])
        define(pool, kind, f"arith.select {mask}, {a}, {b} : {MASKS[kind]}, {kind}")
    elif kind in FIXED and choice < 0.3:
        define(pool, kind, f"math.{'absf' if is_float else 'ctpop'} {a} : {kind}")
    else:
        ops = ["subf"] if is_float else ["xori"] if element(kind) == "i1" else ["addi", "muli"]
        define(pool, kind, f"arith.{rng.choice(ops)} {a}, {b} : {kind}")


def define_all(kinds, text):
    name = f"%v{len(lines)}"
    lines.append(f"{name}:{len(kinds)} = {text}")
    return [(f"{name}#{i}", kind) for i, kind in enumerate(kinds)]


def leave(pool, op, kinds):
    lines.append(f"{op} {', '.join([pick(pool, kind) for kind in kinds])} : {', '.join(kinds)}")


def nest(pool, mode, depth):
    kinds = rng.choices(SCALABLE + FIXED, k=rng.choice([2, 12, 40]))
    if rng.random() < 0.5:
        carried = [(f"%c{len(lines)}_{i}", kind) for i, kind in enumerate(kinds)]
        inits = ", ".join([f"{name} = {pick(pool, kind)}" for name, kind in carried])
        results = define_all(kinds, f"scf.for %i{len(lines)} = %zero to %three step %one "
                             f"iter_args({inits}) -> ({', '.join(kinds)}) {{")
        inner = carried + pool[-10:]
        body(inner, mode, depth + 1, rng.randrange(12))
        leave(inner, "scf.yield", kinds)
    else:
        test = define([], "", f"arith.cmpi slt, {pick(pool, 'i32')}, {pick(pool, 'i32')} : i32")
        results = define_all(kinds, f"scf.if {test} -> ({', '.join(kinds)}) {{")
        for arm in range(2):
            inner = list(pool)
            body(inner, mode, depth + 1, rng.randrange(4))
            leave(inner, "scf.yield", kinds)
            lines.extend(["} else {"] * (1 - arm))
    lines.append("}")
    pool += results


def may_call(mode, callee):
    """A scalable vector means nothing in a mode with another length."""
    _, other, params, results = callee
    own = "arm_streaming" if mode == "arm_locally_streaming" else mode
    return other in (own, "arm_streaming_compatible") or not set(params + results) - set(FIXED)


def call(pool, callee):
    name, _, params, results = callee
    args = ", ".join([pick(pool, kind) for kind in params])
    signature = f"({', '.join(params)}) -> ({', '.join(results)})"
    pool += define_all(results, f"func.call @{name}({args}) : {signature}")


def body(pool, mode, depth, count):
    for _ in range(count):
        choice = rng.random()
        callees = [callee for callee in functions if may_call(mode, callee)]
        if choice < 0.08 and depth < 2:
            nest(pool, mode, depth)
        elif choice < 0.14 and callees and depth < 2:
            call(pool, rng.choice(callees))
        else:
            compute(pool)


def checksum(pool):
    """An i32 that depends on every lane of many values."""
    total = pick(pool, "i32")
    for name, kind in rng.sample(pool, min(len(pool), 40)):
        whole = kind.replace(element(kind), "i32")
        if whole != kind:
            cast = "bitcast" if element(kind) == "f32" else "extui"
            name = define([], "", f"arith.{cast} {name} : {kind} to {whole}")
        if whole != "i32":
            name = define([], "", f"vector.reduction <add>, {name} : {whole} into i32")
        total = define([], "", f"arith.muli {total}, %odd : i32")
        total = define([], "", f"arith.addi {total}, {name} : i32")
    return total


def function(mode, kinds):
    # LLVM cannot pass a mask of fewer than 16 lanes by address.
    kinds = [kind for kind in kinds if element(kind) != "i1" or "16" in kind]
    params = rng.choices(kinds, k=rng.choice([1, 4, 20]))
    results = ["i32"] + rng.choices(kinds, k=rng.choice([0, 2]))
    name = f"f{len(functions)}"
    pool = [(f"%p{i}", kind) for i, kind in enumerate(params)]
    lines.append(f"func.func @{name}({', '.join(f'{n}: {k}' for n, k in pool)}) -> "
                 f"({', '.join(results)}) attributes {{{mode}}} {{")
    lines.extend(f"%{word} = arith.constant {number} : index"
                 for word, number in [("zero", 0), ("one", 1), ("three", 3)])
    lines.append("%odd = arith.constant 31 : i32")
    body(pool, mode, 0, rng.choice([5, 30]))
    values = [checksum(pool)] + [pick(pool, kind) for kind in results[1:]]
    lines.append(f"return {', '.join(values)} : {', '.join(results)}\n}}")
    functions.append((name, mode, params, results))


for mode in rng.sample(MODES, 4):
    if mode != "arm_locally_streaming":
        function(mode, SCALABLE + FIXED)
for mode in rng.sample(MODES, 4):
    function(mode, FIXED)
lines.append("func.func @main() {")
values = []
for callee in functions[3:]:
    call(values, callee)
lines.extend(f"vector.print {name} : {kind}" for name, kind in values)
print("\n".join(lines + ["return\n}"]))
