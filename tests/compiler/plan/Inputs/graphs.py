"""Prints a module of random graphs of tensor ops, of the kinds that the planner joins.

Usage: graphs.py FIRST_SEED COUNT. The program prints a hash of some of each graph's tensors.
"""
import math
import random
import sys

SIZES = (1, 2, 3, 4, 6, 8, 12, 20, 33, 45)
PRELUDE = """
func.func private @hash(%t: tensor<*xf32>) attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rank = tensor.rank %t : tensor<*xf32>
  %count = scf.for %d = %c0 to %rank step %c1 iter_args(%n = %c1) -> index {
    %size = tensor.dim %t, %d : tensor<*xf32>
    %next = arith.muli %n, %size : index
    scf.yield %next : index
  }
  %shape = tensor.from_elements %count : tensor<1xindex>
  %flat = tensor.reshape %t(%shape) : (tensor<*xf32>, tensor<1xindex>) -> tensor<?xf32>
  %prime = arith.constant 16777619 : i32
  %hash = scf.for %i = %c0 to %count step %c1 iter_args(%h = %prime) -> i32 {
    %x = tensor.extract %flat[%i] : tensor<?xf32>
    %is_nan = arith.cmpf uno, %x, %x : f32
    %raw = arith.bitcast %x : f32 to i32
    %bits = arith.select %is_nan, %prime, %raw : i32
    %turned = llvm.intr.bswap(%h) : (i32) -> i32
    %mixed = arith.xori %turned, %bits : i32
    %next = arith.muli %mixed, %prime : i32
    scf.yield %next : i32
  }
  vector.print %hash : i32
  return
}
func.func private @hide(%n: index) -> index attributes {no_inline} { return %n : index }
"""


def affine(rank, dims):
    loops = ", ".join(f"d{i}" for i in range(rank))
    return f"affine_map<({loops}) -> ({', '.join(f'd{i}' for i in dims)})>"


class Graph:
    """A tensor is its name and its shape. In a dynamic graph no type shows a size."""

    def __init__(self, seed):
        self.rng = random.Random(seed)
        self.is_dynamic = seed % 4 == 3
        self.lines, self.tensors, self.empties, self.sizes = [], [], {}, {}

    def type(self, shape):
        return "tensor<" + "".join("?x" if self.is_dynamic else f"{n}x" for n in shape) + "f32>"

    def emit(self, text):
        self.lines.append(f"%v{len(self.lines)} = {text}")
        return f"%v{len(self.lines) - 1}"

    def make(self, text, shape):
        self.tensors.append((self.emit(text), shape))
        return self.tensors[-1]

    def number(self):
        return self.emit(f"arith.constant {self.rng.randint(-8, 8) / 4} : f32")

    def size(self, n):
        if n not in self.sizes:
            known = self.emit(f"arith.constant {n} : index")
            self.sizes[n] = self.emit(f"func.call @hide({known}) : (index) -> index")
        return self.sizes[n]

    def mixed(self, shape):
        return ", ".join(self.size(n) if self.is_dynamic else str(n) for n in shape)

    def empty(self, shape):
        if shape not in self.empties or self.rng.random() < 0.3:
            sizes = self.mixed(shape) if self.is_dynamic else ""
            self.empties[shape] = self.emit(f"tensor.empty({sizes}) : {self.type(shape)}")
        return self.empties[shape], shape

    def fresh(self, shape):
        values = [str(self.rng.randint(-16, 16) / 8) for _ in range(math.prod(shape))]
        for size in reversed(shape):
            values = [f"[{', '.join(values[i:i + size])}]" for i in range(0, len(values), size)]
        static = "tensor<" + "".join(f"{n}x" for n in shape) + "f32>"
        name = self.emit(f"arith.constant dense<{values[0]}> : {static}")
        return self.emit(f"tensor.cast {name} : {static} to {self.type(shape)}"), shape

    def shaped(self, shape):
        known = [tensor for tensor in self.tensors if tensor[1] == shape]
        reuses = known and self.rng.random() < 0.8
        return self.rng.choice(known[-3:]) if reuses else self.fresh(shape)

    def recent(self):
        return self.tensors[-1] if self.rng.random() < 0.7 else self.rng.choice(self.tensors[-5:])

    def operands(self, inputs, output):
        names = ", ".join(name for name, _ in inputs)
        types = ", ".join(self.type(shape) for _, shape in inputs)
        return f"ins({names} : {types}) outs({output[0]} : {self.type(output[1])})"

    def generic(self, inputs, output, maps, kinds, body):
        args = ", ".join([f"%x{i}: f32" for i in range(len(inputs))] + ["%out: f32"])
        all_maps = ", ".join(affine(len(kinds), dims) for dims in maps)
        iterators = ", ".join(f'"{kind}"' for kind in kinds)
        return self.make(
            f"linalg.generic {{indexing_maps = [{all_maps}], iterator_types = [{iterators}]}} "
            f"{self.operands(inputs, output)} {{ ^bb0({args}): {body} linalg.yield %r : f32 }} "
            f"-> {self.type(output[1])}", output[1])

    def elementwise(self):
        first = self.recent()
        rank = len(first[1])
        loops = list(range(rank))
        order = self.rng.sample(loops, rank) if self.rng.random() < 0.2 else loops
        shape = tuple(first[1][order.index(k)] for k in loops)
        some = loops if self.rng.random() < 0.5 else [k for k in loops if self.rng.random() < 0.5]
        second = self.shaped(tuple(shape[k] for k in some))
        output = self.rng.choice([self.empty, self.shaped])(shape)
        if first[1] == shape and self.rng.random() < 0.4:
            output = first
        is_read = output[0] not in self.empties.values() and self.rng.random() < 0.3
        is_read &= output in self.tensors
        name = self.rng.choice(["addf", "subf", "mulf", "maximumf"])
        body = f"%t = arith.{name} %x0, %x1 : f32 "
        if rank and self.rng.random() < 0.1:
            body += f"%i = linalg.index {rank - 1} : index %n = arith.index_cast %i : index to i32 "
            body += "%f = arith.sitofp %n : i32 to f32 %r = arith.addf %t, %f : f32"
        else:
            body += f"%r = arith.subf %t, {'%out' if is_read else self.number()} : f32"
        self.generic([first, second], output, [order, some, loops], ["parallel"] * rank, body)

    def arithmetic(self):
        name, shape = self.recent()
        other = self.shaped(shape)[0]
        op = self.rng.choice(["addf", "subf", "minimumf"])
        self.make(f"arith.{op} {name}, {other} : {self.type(shape)}", shape)

    def start(self, shape):
        choice = self.rng.random()
        if choice < 0.2:
            return self.shaped(shape)
        output = self.empty(shape)
        if choice < 0.7 or len(shape) < 2:
            return self.make(f"linalg.fill ins({self.number()} : f32) outs({output[0]} : "
                             f"{self.type(shape)}) -> {self.type(shape)}", shape)
        row = self.shaped(shape[-1:])
        dims = list(range(len(shape) - 1))
        return self.make(f"linalg.broadcast {self.operands([row], output)} dimensions = {dims}",
                         shape)

    def named(self, name, inputs, shape):
        output = self.start(shape)
        self.make(f"linalg.{name} {self.operands(inputs, output)} -> {self.type(shape)}", shape)

    def product(self):
        left = self.recent()
        shape, n = left[1], self.rng.choice(SIZES)
        if len(shape) == 2:
            self.named("matmul", [left, self.shaped((shape[1], n))], (shape[0], n))
        elif len(shape) == 3:
            self.named("batch_matmul", [left, self.shaped((shape[0], shape[2], n))],
                       (*shape[:2], n))
        elif len(shape) == 4 and min(shape[2:]) > 1:
            window = (shape[2] - 1, shape[3] - 1)
            name, weights, channels = self.rng.choice([
                ("conv_2d_nchw_fchw", (n, shape[1], 2, 2), n),
                ("depthwise_conv_2d_nchw_chw", (shape[1], 2, 2), shape[1]),
                ("pooling_nchw_max", (2, 2), shape[1])])
            self.named(name, [left, self.shaped(weights)], (shape[0], channels, *window))

    def reduction(self):
        source = self.recent()
        loops = list(range(len(source[1])))
        kept = [k for k in loops if self.rng.random() < 0.6]
        output = self.start(tuple(source[1][k] for k in kept))
        kinds = ["parallel" if k in kept else "reduction" for k in loops]
        self.generic([source], output, [loops, kept], kinds, "%r = arith.addf %x0, %out : f32")

    def reshape(self):
        name, shape = self.recent()
        if not shape:
            return
        k = self.rng.randrange(len(shape))
        if k and self.rng.random() < 0.5:
            new = (*shape[:k - 1], shape[k - 1] * shape[k], *shape[k + 1:])
            op, k, fine, sizes = "collapse_shape", k - 1, shape, ""
        elif len(shape) < 4:
            part = self.rng.choice([n for n in range(1, 7) if shape[k] % n == 0])
            new = fine = (*shape[:k], part, shape[k] // part, *shape[k + 1:])
            op, sizes = "expand_shape", f"output_shape [{self.mixed(new)}]"
        else:
            return
        groups = [[i] for i in range(k)] + [[k, k + 1]] + [[i] for i in range(k + 2, len(fine))]
        self.make(f"tensor.{op} {name} {groups} {sizes} : {self.type(shape)} into {self.type(new)}",
                  new)

    def slice(self):
        name, shape = self.recent()
        part = tuple(self.rng.randint(1, n) if self.rng.random() < 0.5 else n for n in shape)
        offsets = [self.rng.randint(0, n - m) for n, m in zip(shape, part)]
        lists = f"{offsets} [{self.mixed(part)}] {[1] * len(shape)} : "
        if self.rng.random() < 0.5:
            self.make(f"tensor.extract_slice {name}{lists}{self.type(shape)} to {self.type(part)}",
                      part)
        else:
            piece = self.shaped(part)[0]
            self.make(f"tensor.insert_slice {piece} into {name}{lists}{self.type(part)} "
                      f"into {self.type(shape)}", shape)

    def pad(self):
        name, shape = self.recent()
        low, high = ([self.rng.randint(0, 1) for _ in shape] for _ in range(2))
        new = tuple(map(sum, zip(shape, low, high)))
        args = ", ".join(f"%i{k}: index" for k in range(len(shape)))
        self.make(f"tensor.pad {name} low{low} high{high} {{ ^bb0({args}): tensor.yield "
                  f"{self.number()} : f32 }} : {self.type(shape)} to {self.type(new)}", new)

    def element(self):
        name, shape = self.recent()
        at = ", ".join(self.emit(f"arith.constant {self.rng.randrange(n)} : index") for n in shape)
        x = self.emit(f"tensor.extract {name}[{at}] : {self.type(shape)}")
        self.make(f"tensor.insert {x} into {self.shaped(shape)[0]}[{at}] : {self.type(shape)}",
                  shape)

    def show(self, tensor):
        name = self.emit(f"tensor.cast {tensor[0]} : {self.type(tensor[1])} to tensor<*xf32>")
        self.lines.append(f"func.call @hash({name}) : (tensor<*xf32>) -> ()")

    def text(self, name):
        rank = self.rng.randint(1, 4)
        sizes = SIZES if rank < 3 else SIZES[:6]
        self.tensors.append(self.fresh(tuple(self.rng.choice(sizes) for _ in range(rank))))
        steps = [self.elementwise] * 8 + [self.arithmetic, self.product, self.reshape] * 3
        steps += [self.reduction, self.slice, self.pad, self.element]
        for _ in range(self.rng.randint(3, 25)):
            if math.prod(self.tensors[-1][1]) < 6000:
                self.rng.choice(steps)()
            if self.rng.random() < 0.04:
                self.show(self.recent())
        for tensor in self.tensors[-1:] + self.rng.sample(self.tensors, self.rng.randint(0, 1)):
            self.show(tensor)
        return f"func.func @{name}() {{\n" + "\n".join(self.lines) + "\nreturn\n}"


def main():
    first, count = map(int, sys.argv[1:])
    seeds = range(first, first + count)
    print(PRELUDE, *(Graph(seed).text(f"graph{seed}") for seed in seeds), sep="\n")
    print("func.func @main() {")
    for seed in seeds:
        print(f'vector.print str "graph {seed}\\n"\ncall @graph{seed}() : () -> ()')
    print("return\n}")


main()
