"""Writes a program that runs structured ops at random sizes and strides, and prints a hash of every
buffer after each, gaps included.

    cases.py PATTERN[,PATTERN...] [CASES [SEED]]
"""

import fnmatch
import random
import re
import sys

SIZES = (1, 1, 2, 3, 4, 5, 7, 8, 9, 12, 16, 17, 24, 31, 33, 40, 70, 130, 250, 270, 530)
OWN = "attributes {no_inline}"
MAX_ITERATIONS = 150_000
BITS = {"f16": 16, "bf16": 16, "f32": 32, "f64": 64, "i1": 1, "i8": 8, "i16": 16, "i32": 32}
BITS["i64"] = 64


def named(name, attributes=""):
    return lambda maps, operands: f"linalg.{name} {attributes} {operands}"


def contract(maps, operands):
    return f"linalg.contract indexing_maps = [{maps}] {operands}"


def transpose(maps, operands):
    return f"linalg.transpose {operands} permutation = [1, 0]"


def window(name, strides, dilations):
    vector = f"vector<{len(strides)}xi64>"
    attributes = f"strides = dense<{strides}> : {vector}, dilations = dense<{dilations}> : {vector}"
    return named(name, f"{{{attributes}}}")


def add(lines):
    return f"{lines}\n%r = arith.addf %z, %t : f32\nlinalg.yield %r : f32"


def fold(op, type_):
    return f"%r = arith.{op} : {type_}\nlinalg.yield %r : {type_}"


MULTIPLY_ADD = add("%t = arith.mulf %x, %y : f32")
ARGMAX = """%k = linalg.index 1 : index
    %n = arith.index_cast %k : index to i64
    %more = arith.cmpf ogt, %x, %y : f32
    %m = arith.maximumf %x, %y : f32
    %at = arith.select %more, %n, %z : i64
    linalg.yield %m, %at : f32, i64"""
INDEXED = """%i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %p = arith.muli %i, %j : index
    %q = arith.addi %p, %j : index
    %n = arith.index_cast %q : index to i32
    %r = arith.addi %n, %x : i32
    linalg.yield %r : i32"""
RELU = """%zero = arith.constant 0.0 : f32
    %s = arith.addf %x, %y : f32
    %c = arith.cmpf ugt, %s, %zero : f32
    %r = arith.select %c, %s, %zero : f32
    linalg.yield %r : f32"""

# Name: loops, inputs -> outputs, element types, and a named op or a body on %x, %y and %z.
OPS = {
    "product-f32": ("mnk", "m,k k,n -> m,n", "f32", named("matmul")),
    "product-f64-transposed": ("mnk", "k,m n,k -> m,n", "f64", contract),
    "product-i8": ("mnk", "m,k k,n -> m,n", "i8 i8 i32", named("matmul")),
    "product-generic": ("kmn", "m,k n,k -> m,n", "f32", MULTIPLY_ADD),
    "product-batch": ("bmnk", "b,m,k b,k,n -> b,m,n", "i64", named("batch_matmul")),
    "product-nhwc": (
        "nhwfijc",
        "n,h*2+i,w+j*2,c i,j,c,f -> n,h,w,f",
        "f32",
        window("conv_2d_nhwc_hwcf", [2, 1], [1, 2]),
    ),
    "product-nchw": (
        "nfhwcij",
        "n,c,h+i,w+j f,c,i,j -> n,f,h,w",
        "f32",
        named("conv_2d_nchw_fchw"),
    ),
    "window-depthwise": (
        "nhwcij",
        "n,h*2+i*2,w*2+j*2,c i,j,c -> n,h,w,c",
        "f32",
        window("depthwise_conv_2d_nhwc_hwc", [2, 2], [2, 2]),
    ),
    "window-max-nchw": (
        "nchwij",
        "n,c,h*2+i,w*2+j i,j -> n,c,h,w",
        "f32",
        window("pooling_nchw_max", [2, 2], [1, 1]),
    ),
    "window-sum-by-3": ("ncwi", "n,c,w*3+i i -> n,c,w", "f64", window("pooling_ncw_sum", [3], [1])),
    "reduce-matvec": ("mk", "m,k k -> m", "f32", named("matvec")),
    "reduce-columns": ("kn", "k,n -> n", "f32", fold("addf %x, %y", "f32")),
    "reduce-rows-max": ("mk", "m,k -> m,0", "f32", fold("maximumf %x, %y", "f32")),
    "reduce-all-i16": ("jk", "j,k -> ", "i16", fold("addi %x, %y overflow<none>", "i16")),
    "reduce-argmax": ("mk", "m,k -> m m", "f32 f32 i64", ARGMAX),
    "map-bias": ("ncw", "n,c,w c -> n,c,w", "f32", RELU),
    "map-add": ("mn", "m,n m,n -> m,n", "f32", named("add")),
    "map-transpose": ("mn", "n,m -> m,n", "f32", transpose),
    "map-index": ("mn", "m,n -> m,n", "i32", INDEXED),
    "map-exp": ("mn", "m,n -> m,n", "f32", named("exp")),
    "map-compare": ("n", "n n -> n", "f64 f64 i1", "%r = arith.cmpf olt, %x, %y : f64\n"
                    "linalg.yield %r : i1"),
    "rare-f16": ("mnk", "m,k k,n -> m,n", "f16", named("matmul")),
    "rare-bf16": ("mnk", "m,k k,n -> m,n", "bf16 bf16 f32", named("matmul")),
    "rare-i8-transpose": ("bmn", "n,b,m -> b,m,n", "i8", "linalg.yield %x : i8"),
    "rare-f64-rows": ("mjk", "m,j,k -> m", "f64", fold("addf %x, %y", "f64")),
    "rare-middle": ("mkj", "m,j,k -> m", "f32", fold("addf %x, %y", "f32")),
    "rare-any": ("mk", "m,k -> m", "i1", fold("ori %x, %y", "i1")),
    "rare-product-i64": ("mk", "m,k -> m", "i64", fold("muli %x, %y", "i64")),
    "rare-dot": ("k", "k k -> ", "i32", named("dot")),
    "rare-outer": ("mn", "m n -> m,n", "f32", MULTIPLY_ADD),
    "rare-diagonal": ("mk", "m,m m,k -> m", "f32", MULTIPLY_ADD),
    "rare-two-layouts": ("mn", "m,n -> m,n n,m", "f32", "linalg.yield %x, %y : f32, f32"),
    "rare-tanh": ("n", "n -> n", "f32", named("tanh")),
    "rare-conv": ("hwij", "h+i,w+j i,j -> h,w", "f32", named("conv_2d")),
    "rare-depthwise-nchw": (
        "nhwcij",
        "n,c,h+i,w+j c,i,j -> n,c,h,w",
        "f32",
        window("depthwise_conv_2d_nchw_chw", [1, 1], [1, 1]),
    ),
    "rare-grouped": (
        "ngfhwcij",
        "n,g,c,h*2+i,w*2+j f,g,c,i,j -> n,g,f,h,w",
        "f32",
        window("conv_2d_ngchw_fgchw", [2, 2], [1, 1]),
    ),
}


def helpers(element):
    bits, flat = BITS[element], f"memref<?x{element}>"
    make = f"%x = arith.trunci %high : i64 to {element}"
    image = f"%i = arith.bitcast %x : {element} to i{bits}"
    if element == "i64":
        make = "%x = arith.addi %high, %h : i64"
    elif element[0] != "i":
        make = f"""%n = arith.trunci %high : i64 to i24
            %f = arith.sitofp %n : i24 to {"f64" if bits == 64 else "f32"}
            %scale = arith.constant 3.3e-7 : {"f64" if bits == 64 else "f32"}
            %{"y" if bits == 16 else "x"} = arith.mulf %f, %scale : {"f64" if bits == 64 else "f32"}
            {f"%x = arith.truncf %y : f32 to {element}" if bits == 16 else ""}"""
    widen = f"arith.extui %i : i{bits} to i64" if bits < 64 else "arith.bitcast %i : i64 to i64"
    return f"""
    func.func @new_{element}(%size: index, %seed: i64) -> {flat} attributes {{no_inline}} {{
      %m = memref.alloc(%size) : {flat}
      %prime = arith.constant 6364136223846793005 : i64
      %shift = arith.constant 36 : i64
      affine.for %k = 0 to %size iter_args(%old = %seed) -> i64 {{
        %p = arith.muli %old, %prime : i64
        %h = arith.addi %p, %prime : i64
        %high = arith.shrui %h, %shift : i64
        {make}
        memref.store %x, %m[%k] : {flat}
        affine.yield %h : i64
      }}
      return %m : {flat}
    }}
    func.func @show_{element}(%m: {flat}, %size: index) attributes {{no_inline}} {{
      %prime = arith.constant 1099511628211 : i64
      %hash = affine.for %k = 0 to %size iter_args(%old = %prime) -> i64 {{
        %x = memref.load %m[%k] : {flat}
        {image}
        %wide = {widen}
        %p = arith.muli %old, %prime : i64
        %h = arith.addi %p, %wide : i64
        affine.yield %h : i64
      }}
      vector.print %hash : i64
      memref.dealloc %m : {flat}
      return
    }}"""


class Op:
    def __init__(self, name):
        self.name = name
        self.loops, operands, types, self.form = OPS[name]
        inputs, outputs = (side.split(" ") for side in operands.split(" -> "))
        self.num_inputs = len(inputs)
        self.subscripts = [each.split(",") if each else [] for each in inputs + outputs]
        self.elements = (types.split() * len(self.subscripts))[: len(self.subscripts)]
        self.types = [
            f"memref<{'?x' * rank}{element}, strided<[{','.join('?' * rank)}], offset: ?>>"
            for rank, element in zip(map(len, self.subscripts), self.elements)
        ]

    def function(self):
        def group(part):
            names = [f"%m{i}" for i in range(len(self.types))]
            return f"({', '.join(names[part])} : {', '.join(self.types[part])})"

        loops = ", ".join(self.loops)
        maps = ", ".join(f"affine_map<({loops}) -> ({','.join(each)})>" for each in self.subscripts)
        operands = f"ins{group(slice(self.num_inputs))} outs{group(slice(self.num_inputs, None))}"
        if callable(self.form):
            text = self.form(maps, operands)
        else:
            kinds = ["parallel" if x in self.subscripts[-1] else "reduction" for x in self.loops]
            kinds = ", ".join(f'"{kind}"' for kind in kinds)
            arguments = ", ".join(f"%{x}: {element}" for x, element in zip("xyz", self.elements))
            text = f"""linalg.generic {{indexing_maps = [{maps}], iterator_types = [{kinds}]}}
                {operands} {{\n^bb0({arguments}):\n{self.form}\n}}"""
        parameters = ", ".join(f"%m{i}: {each}" for i, each in enumerate(self.types))
        return f'func.func @"{self.name}"({parameters}) {OWN} {{\n{text}\nreturn\n}}'

    def shapes(self, rng):
        trips, budget = {}, MAX_ITERATIONS
        for loop in rng.sample(self.loops, len(self.loops)):
            most = min(budget, 3) if len(self.loops) > 4 and rng.random() < 0.5 else budget
            trips[loop] = rng.choice([size for size in SIZES if size <= most])
            budget //= trips[loop]
        if rng.random() < 0.03:
            trips[rng.choice(self.loops)] = 0
        last = {loop: max(count - 1, 0) for loop, count in trips.items()}
        return [
            [trips[x] if x in trips else eval(x, {}, last) + 1 for x in each]
            for each in self.subscripts
        ]

    def case(self, rng, number):
        """A function that makes views, perhaps of one buffer, and calls the op."""
        is_dense = rng.random() < 0.6
        views = [view(rng, shape, is_dense or rng.random() < 0.5) for shape in self.shapes(rng)]
        buffers = list(range(len(views)))
        # Integers, and floats that are only moved or added, cannot grow into NaNs.
        may_share = self.name.startswith(("map-add", "map-transpose", "map-index", "product-batch"))
        if may_share and rng.random() < 0.3:
            buffers[-1] = 0
        sizes = {b: max(v[3] for v, own in zip(views, buffers) if own == b) for b in buffers}
        lines = [f"func.func @case{number}() {OWN} {{"]
        lines.append(f'vector.print str "{self.name} {[each[:3] for each in views]} {buffers}\\n"')
        for b, size in sizes.items():
            lines.append(f"%n{b} = arith.constant {size} : index")
            lines.append(f"%s{b} = arith.constant {rng.getrandbits(60)} : i64")
            signature = f"(index, i64) -> memref<?x{self.elements[b]}>"
            lines.append(f"%b{b} = call @new_{self.elements[b]}(%n{b}, %s{b}) : {signature}")
        for i, (shape, strides, offset, _) in enumerate(views):
            names = {n: f"%c{i}_{k}" for k, n in enumerate([offset, *shape, *strides])}
            lines += [f"{name} = arith.constant {n} : index" for n, name in names.items()]
            lines.append(
                f"%m{i} = memref.reinterpret_cast %b{buffers[i]} to offset: [{names[offset]}], "
                f"sizes: [{', '.join(names[n] for n in shape)}], "
                f"strides: [{', '.join(names[n] for n in strides)}] "
                f": memref<?x{self.elements[i]}> to {self.types[i]}"
            )
        operands = ", ".join(f"%m{i}" for i in range(len(views)))
        lines.append(f'call @"{self.name}"({operands}) : ({", ".join(self.types)}) -> ()')
        for b in sizes:
            element = self.elements[b]
            lines.append(f"call @show_{element}(%b{b}, %n{b}) : (memref<?x{element}>, index) -> ()")
        return "\n".join([*lines, "return\n}"])


def view(rng, shape, is_dense):
    """Returns the shape, strides and offset, and the size of a buffer that just holds it."""
    style = "dense" if is_dense else rng.choice(("gaps", "steps", "permuted", "reversed", "zero"))
    order = list(reversed(range(len(shape))))
    if style == "permuted":
        rng.shuffle(order)
    strides, stride = [0] * len(shape), 2 if style == "steps" else 1
    for k in order:
        strides[k] = stride
        stride = stride * max(shape[k], 1) + (rng.randrange(4) if style == "gaps" else 0)
    if shape and style in ("reversed", "zero"):
        strides[rng.randrange(len(shape))] *= -1 if style == "reversed" else 0
    spans = [stride * max(size - 1, 0) for stride, size in zip(strides, shape)]
    offset = rng.choice((0, 0, 1)) - sum(span for span in spans if span < 0)
    return shape, strides, offset, offset + sum(span for span in spans if span > 0) + 1


def main(patterns, count="25", seed="1"):
    rng = random.Random(int(seed))
    ops = [Op(name) for each in patterns.split(",") for name in fnmatch.filter(OPS, each)]
    parts = [helpers(each) for each in sorted({x for op in ops for x in op.elements})]
    parts += [op.function() for op in ops]
    cases = [op for op in ops for _ in range(int(count))]
    parts += [op.case(rng, number) for number, op in enumerate(cases)]
    calls = "\n".join(f"call @case{number}() : () -> ()" for number in range(len(cases)))
    print(re.sub(r"\n\s+", "\n", "\n".join(parts)), f"func.func @main() {{\n{calls}\nreturn\n}}")


main(*sys.argv[1:])
