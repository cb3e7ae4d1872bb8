"""Single loops of every form that the vectoriser takes, and of some that it must refuse.

Each is called with trip counts around every width, on arrays that overlap, or that begin or end at
an unmapped page. A program prints one hash for each loop."""

import random
from dataclasses import dataclass

INTS = ["i8", "i16", "i32", "i64"]
FLOATS = ["f32", "f64"]
PAGE = 4096
ROOM = 4 * PAGE  # for an array; an unmapped page lies on either side
NUM_ARRAYS = 4
MARGIN = 64  # bytes beside an array that are hashed too
POOL = 2 * ROOM  # bytes of each kind of data
POOLS = PAGE + NUM_ARRAYS * (ROOM + PAGE)  # where they start
TRIPS = sorted({*range(10), *(width + more for width in (12, 16, 24, 32, 48, 64, 96, 128, 192, 256)
                              for more in (-1, 0, 1, 5))})
DISTANCES = [0, 1, 2, 3, 4, 7, 8, 15, 16, 31, 32, 63, 64]
NUM_CALLS = 24
ROW = 3 + 3 * NUM_ARRAYS
INT_TESTS = "eq ne slt sle sgt sge ult ule ugt uge".split()
FLOAT_TESTS = "oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno".split()
# A loop with a `last` or a `strict` has to stay scalar.
INT_SUMS = ["addi"] * 7 + "subi muli andi ori xori minsi maxsi minui maxui flag flag last".split()
FLOAT_SUMS = "addf subf fma mulf minimumf maximumf minnumf maxnumf strict".split()
INT_SUMS += ["extreme"] * 2
FLOAT_SUMS += ["extreme"] * 3
SIGNATURE = f"({'!llvm.ptr, ' * NUM_ARRAYS}i64, i64) -> i64"


def bits(kind):
    return int(kind[1:])


@dataclass
class Array:
    name: str
    kind: str
    stride: int  # in elements
    offsets: list
    is_short: bool  # it has elements only for the first half of the trips

    def size_bytes(self, trips):
        trips = trips // 2 if self.is_short else trips
        elements = (trips - 1) * abs(self.stride) + max(self.offsets) + 1
        return bits(self.kind) // 8 * elements if trips else 0


class Loop:
    def __init__(self, rng):
        self.rng = rng
        self.lines = []
        self.count = 0
        self.kinds = rng.sample(INTS + FLOATS + ["i32", "f32"], rng.choice([1, 1, 2, 2, 3]))
        self.known_trips = rng.choice(TRIPS[4:]) if rng.random() < 0.15 else None
        self.arrays = [self.new_array(i) for i in range(NUM_ARRAYS)]
        self.has_pivots = rng.random() < 0.2  # loads from one place in an array that is walked
        self.values = []  # (name, kind), of those in scope
        self.may_store = rng.random() < 0.75
        self.in_first_half = False

    def new_array(self, index):
        rng = self.rng
        stride = rng.choice([1] * 14 + [-1, -1, 0, 2, 2, 3, 4, -3, 9])
        offsets = rng.choice([[0]] * 5 + [[0, 1], [0, 1, 2], [0, 4], [0, 8], [0, 33]])
        if 1 < stride < 5 and rng.random() < 0.8:
            offsets = list(range(stride))
        kind = rng.choice(self.kinds)
        return Array(f"%a{index}", "i16" if stride == 9 else kind, stride, offsets,
                     stride == 1 and index == NUM_ARRAYS - 1 and rng.random() < 0.4)

    def name(self):
        self.count += 1
        return f"%v{self.count}"

    def put(self, text):
        name = self.name()
        self.lines.append(f"{name} = {text}")
        return name

    def constant(self, value, kind):
        return self.put(f"arith.constant {float(value) if kind in FLOATS else value} : {kind}")

    def op(self, name, kind, *inputs, flags=""):
        name = name if "." in name else f"arith.{name}"
        return self.put(f"{name} {', '.join(inputs)} {flags} : {kind}")

    def compare(self, test, kind, a, b):
        return self.put(f"arith.cmp{'f' if kind in FLOATS else 'i'} {test}, {a}, {b} : {kind}")

    def cast(self, name, value, old, new):
        return self.put(f"arith.{name} {value} : {old} to {new}")

    def without_nan(self, value, kind):
        """Which NaN an op gives depends on the order of its operands."""
        is_nan = self.compare("uno", kind, value, value)
        return self.op("select", kind, is_nan, self.constant(7, kind), value)

    def convert(self, value, old, new):
        sign = self.rng.choice("su")
        if old == new:
            return value
        if old in FLOATS and new in FLOATS:
            return self.cast("extf" if new == "f64" else "truncf", value, old, new)
        if new in FLOATS:
            return self.cast(f"{sign}itofp", value, old, new)
        if old not in FLOATS:
            return self.cast(f"ext{sign}i" if bits(new) > bits(old) else "trunci", value, old, new)
        if bits(old) == bits(new) and self.rng.random() < 0.3:
            return self.cast("bitcast", self.without_nan(value, old), old, new)
        size = self.op("math.absf", old, value)
        limit = self.constant(min(2 ** (bits(new) - (sign == "s")), 2 ** 40) // 2 * 2 - 1, old)
        fits = self.compare("olt", old, size, limit)
        value = self.op("select", old, fits, value if sign == "s" else size, self.constant(3, old))
        return self.cast(f"fpto{sign}i", value, old, new)

    def address(self, array, offset, trip=None):
        trip = trip or self.trip
        trip = trip if array.stride >= 0 else self.op("subi", "i64", "%last", trip)
        index = self.op("muli", "i64", trip, self.constant(abs(array.stride), "i64"))
        index = self.op("addi", "i64", index, self.constant(offset, "i64"))
        return self.put(f"llvm.getelementptr {array.name}[{index}] "
                        f": (!llvm.ptr, i64) -> !llvm.ptr, {array.kind}")

    def pick_array(self):
        if self.in_first_half and self.rng.random() < 0.6:
            return self.arrays[-1]
        return self.rng.choice([array for array in self.arrays if not array.is_short])

    def load(self):
        array = self.pick_array()
        offsets = array.offsets if array.stride > 1 else [self.rng.choice(array.offsets)]
        is_fixed = self.has_pivots and not array.is_short and self.rng.random() < 0.4
        for offset in offsets:
            at = self.address(array, offset, "%half" if is_fixed else None)
            value = self.put(f"llvm.load {at} {{alignment = 1}} : !llvm.ptr -> {array.kind}")
            self.values.append((value, array.kind))
        return self.values[-1]

    def store(self, array, offset):
        value = self.value(array.kind, 2)
        if array.kind in FLOATS:
            value = self.without_nan(value, array.kind)
        at = self.address(array, offset)
        self.lines.append(f"llvm.store {value}, {at} {{alignment = 1}} : {array.kind}, !llvm.ptr")

    def leaf(self, kind):
        rng = self.rng
        choice = rng.random()
        if choice < 0.15:
            return self.constant(rng.choice([0, 1, -1, 2, 3, 100, -128, 127]), kind)
        if choice < 0.22:
            return self.convert("%k", "i64", kind)
        if choice < 0.34:
            counter, old = rng.choice([(self.trip, "i64"), self.counter])
            if choice < 0.26:
                counter = self.op("muli", old, counter, self.constant(rng.choice([3, -77]), old))
            return self.convert(counter, old, kind)
        return self.convert(*(rng.choice(self.values) if self.values and choice < 0.6
                              else self.load()), kind)

    def condition(self, depth):
        rng = self.rng
        choice = rng.random()
        if depth and choice < 0.3:
            a, b = self.condition(depth - 1), self.condition(depth - 1)
            name = rng.choice(["andi", "ori", "xori", "not", "select", "eq"])
            if name == "select":
                return self.op(name, "i1", a, b, self.condition(0))
            if name == "not":
                return self.op("xori", "i1", a, self.put("arith.constant true"))
            return self.compare(name, "i1", a, b) if name == "eq" else self.op(name, "i1", a, b)
        kind = rng.choice(self.kinds + ["i32"])
        if kind in INTS and choice > 0.93:
            return self.cast("trunci", self.leaf(kind), kind, "i1")
        test = rng.choice(FLOAT_TESTS if kind in FLOATS else INT_TESTS)
        return self.compare(test, kind, self.value(kind, depth), self.leaf(kind))

    def extreme(self, kind, a, b):
        tests = ["ogt", "olt", "ugt", "ule", "uge", "oge"] if kind in FLOATS else INT_TESTS[2:]
        holds = self.compare(self.rng.choice(tests), kind, *self.rng.sample([a, b], 2))
        return self.op("select", kind, holds, *self.rng.sample([a, b], 2))

    def integer(self, kind, a, depth):
        rng = self.rng
        choice = rng.random()
        if choice < 0.2:
            amount = self.constant(rng.choice([1, 2, 7, rng.randrange(bits(kind))]), kind)
            if choice < 0.05:
                amount = self.op("andi", kind, self.leaf(kind), self.constant(7, kind))
            return self.op(rng.choice(["shli", "shrui", "shrsi"]), kind, a, amount)
        if choice < 0.27:
            divisor = self.constant(rng.choice([2, 3, 7, 8, 10, 127, -5]), kind)
            return self.op(rng.choice(["divsi", "divui", "remsi", "remui"]), kind, a, divisor)
        if choice < 0.35:
            return self.op(rng.choice(["math.absi"] * 3 + ["math.ctpop", "math.ctlz"]), kind, a)
        if choice < 0.38:
            return self.put(f"llvm.intr.fshl({a}, {a}, {self.leaf(kind)}) "
                            f": ({kind}, {kind}, {kind}) -> {kind}")
        names = "addi addi subi muli muli andi ori xori minsi maxsi minui maxui".split()
        return self.op(rng.choice(names), kind, a, self.value(kind, depth))

    def real(self, kind, a, depth):
        rng = self.rng
        choice = rng.random()
        if choice < 0.15:
            names = ["negf", "math.absf", "math.sqrt", "math.floor", "math.roundeven"]
            return self.op(rng.choice(names), kind, a)
        if choice < 0.2:
            return self.op("math.fma", kind, a, self.leaf(kind), self.leaf(kind))
        if choice < 0.26 and kind == "f32":
            half = rng.choice(["f16", "bf16"])
            return self.cast("extf", self.cast("truncf", a, kind, half), half, kind)
        names = "addf addf subf mulf mulf divf minimumf maximumf".split()
        return self.op(rng.choice(names), kind, a, self.value(kind, depth))

    def value(self, kind, depth):
        rng = self.rng
        choice = rng.random()
        if not depth or choice < 0.15:
            return self.leaf(kind)
        if choice < 0.3:
            other = rng.choice(self.kinds + ["i32", "i64"])
            return self.convert(self.value(other, depth), other, kind)
        if choice < 0.35:
            return self.convert(self.condition(depth - 1), "i1", kind)
        if choice > 0.88 and kind in INTS:
            wide = rng.choice([kind, "i32"])
            return self.convert(self.small_term(wide), wide, kind)
        a = self.value(kind, depth - 1)
        if choice < 0.43:
            return self.op("select", kind, self.condition(depth - 1), a, self.leaf(kind))
        if choice < 0.5:
            return self.extreme(kind, a, self.leaf(kind))
        return (self.real if kind in FLOATS else self.integer)(kind, a, depth - 1)

    def small_term(self, kind):
        """As C computes on bytes and shorts."""
        a, b = (self.convert(*self.load(), kind) for _ in range(2))
        form = self.rng.choice(["plain", "product", "distance", "average", "clamp"])
        if form == "product":
            return self.op("muli", kind, a, b)
        if form == "distance":
            return self.op("math.absi", kind, self.op("subi", kind, a, b))
        if form == "plain":
            return a
        total = self.op("addi", kind, a, b)
        if form == "clamp":
            low, high = self.rng.choice([(0, 255), (-128, 127)] if kind != "i8" else [(0, 100)])
            low, high = (self.constant(each, kind) for each in self.rng.sample([low, high], 2))
            inner = self.op(self.rng.choice(["maxsi", "minsi"]), kind, total, low)
            holds = self.compare(self.rng.choice(INT_TESTS[2:6]), kind,
                                 self.rng.choice([total, inner]), high)
            return self.op("select", kind, holds, high, inner)
        one = self.constant(1, kind)
        return self.op("shrsi", kind, self.op("addi", kind, total, one), one)

    def accumulate(self, old, kind, name):
        """Sums and products of floats are exact, so that their order does not show."""
        rng = self.rng
        if name in ("addf", "subf", "fma"):
            term = self.convert(self.value("i8", 1), "i8", kind)
            if name == "fma":
                factor = self.constant(3, kind)
                return self.op("math.fma", kind, term, factor, old, flags="fastmath<reassoc>")
            return self.op(name, kind, old, term, flags="fastmath<reassoc>")
        if name == "mulf":
            signs = self.constant(1, kind), self.constant(-1, kind)
            term = self.op("select", kind, self.condition(0), *signs)
            return self.op(name, kind, old, term, flags="fastmath<reassoc>")
        if name == "flag":
            mark = self.constant(self.rng.choice([1] * 8 + [2]), kind)
            return self.op("select", kind, self.condition(0), *rng.sample([old, mark], 2))
        if name == "addi" and rng.random() < 0.5:
            return self.op(name, kind, old, self.small_term(kind))
        term = self.condition(1) if kind == "i1" else self.value(kind, rng.choice([0, 1, 2]))
        if name == "extreme":
            return self.extreme(kind, old, term)
        if name == "last":
            return term
        if name == "strict":
            return self.op("addf", kind, old, term)
        if name in ("minnumf", "maxnumf"):  # these may give either zero, and quieten a NaN or not
            term = self.op("addf", kind, term, self.constant(0, kind))
        return self.op(name, kind, *(rng.sample([old, term], 2) if rng.random() < 0.3
                                     else [old, term]))

    def arm(self, sums, depth, place):
        num_values = len(self.values)
        sums = self.statements(sums, depth, self.rng.choice([0, 1, 1, 2]))
        if place:
            self.store(*place)
        del self.values[num_values:]
        kinds = ", ".join(kind for kind, _ in self.reductions)
        self.lines.append(f"scf.yield {', '.join(sums)} : {kinds}" if sums else "scf.yield")

    def branch(self, sums, depth):
        rng = self.rng
        was_in_first_half = self.in_first_half
        is_half = self.arrays[-1].is_short and rng.random() < 0.7
        holds = self.compare("slt", "i64", self.trip, "%half") if is_half else self.condition(1)
        array = self.pick_array()
        both = (array, rng.choice(array.offsets)) if self.may_store and rng.random() < 0.4 else None
        results = [self.name() for _ in sums]
        kinds = ", ".join(kind for kind, _ in self.reductions)
        self.lines.append(f"{', '.join(results)} = scf.if {holds} -> ({kinds}) {{" if sums
                          else f"scf.if {holds} {{")
        self.in_first_half |= is_half
        self.arm(sums, depth, both)
        self.in_first_half = was_in_first_half
        self.lines.append("} else {")
        self.arm(sums, depth, both)
        self.lines.append("}")
        return results

    def statements(self, sums, depth, count):
        rng = self.rng
        sums = list(sums)
        for _ in range(count):
            if depth and rng.random() < 0.25:
                sums = self.branch(sums, depth - 1)
            elif sums and (not self.may_store or rng.random() < 0.4):
                index = rng.randrange(len(sums))
                sums[index] = self.accumulate(sums[index], *self.reductions[index])
            else:
                array = self.pick_array()
                count = len(array.offsets) if array.stride > 1 else 1
                for offset in rng.sample(array.offsets, count):
                    self.store(array, offset)
        return sums

    def new_reduction(self):
        kind = self.rng.choice(self.kinds * 5 + ["i32", "i32", "i64", "i64", "i1"])
        if kind == "i1":
            return kind, self.rng.choice(["andi", "ori", "xori"])
        return kind, self.rng.choice(FLOAT_SUMS if kind in FLOATS else INT_SUMS)

    def bounds(self):
        """The counter's type, start, step and bound, and the test that goes on."""
        rng = self.rng
        kind = rng.choice(["i64", "i64", "i32", "i32", "i16"])
        step = rng.choice([1] * 6 + [-1, -1, 2, 3, -4])
        order = rng.choice("ssun")
        starts = [0] * 6 + [5, -70] * (order != "u") + [2 ** 31 - 40, 2 ** 40] * (kind == "i64")
        start = rng.choice(starts) + (2000 if step < 0 and order == "u" else 0)
        trips = "%n" if kind == "i64" else self.cast("trunci", "%n", "i64", kind)
        is_inclusive = order != "n" and rng.random() < 0.25 and (order == "s" or start > 0)
        short = 0 if order == "n" or (order == "u" and not start) else rng.randrange(abs(step))
        slack = (short + is_inclusive) * (1 if step > 0 else -1)
        span = self.op("muli", kind, trips, self.constant(step, kind))
        bound = self.op("addi", kind, span, self.constant(start - slack, kind))
        test = "ne" if order == "n" else order + "gl"[step > 0] + "te"[is_inclusive]
        return kind, start, step, bound, test

    def digest(self, results):
        total = self.constant(0, "i64")
        for value, kind in results:
            if kind in FLOATS:
                value = self.cast("bitcast", self.without_nan(value, kind), kind, f"i{bits(kind)}")
            if bits(kind) < 64:
                value = self.cast("extui", value, f"i{bits(kind)}", "i64")
            total = self.op("muli", "i64", total, self.constant(1000003, "i64"))
            total = self.op("addi", "i64", total, value)
        return total

    def start_of(self, kind, name):
        if kind == "i1":
            return self.put(f"arith.constant {'true' if name == 'andi' else 'false'}")
        return self.convert(self.cast("trunci", "%k", "i64", "i8"), "i8", kind)

    def function(self, name):
        rng = self.rng
        count = rng.choice([0, 0, 1, 2] if self.may_store else [1, 1, 2, 3])
        self.reductions = [self.new_reduction() for _ in range(count)]
        zero, one = self.constant(0, "i64"), self.constant(1, "i64")
        self.lines += [f"%n = arith.constant {self.known_trips} : i64" if self.known_trips
                       else f"%n = arith.addi %trips, {zero} : i64",
                       f"%last = arith.subi %n, {one} : i64",
                       f"%half = arith.shrui %n, {one} : i64"]
        kind, start, step, bound, test = self.bounds()
        sums = [self.name() for _ in self.reductions]
        kinds = [kind, "i64", "i8", *(each for each, _ in self.reductions)]
        params = ["%i", "%j", "%byte", *sums]
        firsts = [self.constant(start, kind), zero, self.constant(0, "i8"),
                  *(self.start_of(*reduction) for reduction in self.reductions)]
        self.lines += [f"cf.br ^test({', '.join(firsts)} : {', '.join(kinds)})",
                       f"^test({', '.join(map('{}: {}'.format, params, kinds))}):"]
        goes_on = self.compare(test, kind, "%i", bound)
        self.lines += [f"cf.cond_br {goes_on}, ^body, ^done", "^body:"]
        self.counter = "%i", kind
        self.trip = "%j"
        if (start, step) == (0, 1):
            self.trip = self.convert("%i", kind, "i64")
        elif not self.arrays[-1].is_short and rng.random() < 0.15:
            self.trip = self.cast("extui", "%byte", "i8", "i64")  # which wraps in a long loop
        nexts = self.statements(sums, 2, rng.choice([1, 1, 2, 3]))
        nexts = [self.accumulate(new, *reduction) if new == old else new
                 for new, old, reduction in zip(nexts, sums, self.reductions)]
        flags = "overflow<nsw>" if rng.random() < 0.7 else ""
        nexts[:0] = [self.op("addi", kind, "%i", self.constant(step, kind), flags=flags),
                     self.op("addi", "i64", "%j", one),
                     self.op("addi", "i8", "%byte", self.constant(1, "i8"))]
        self.lines += [f"cf.br ^test({', '.join(nexts)} : {', '.join(kinds)})", "^done:"]
        total = self.digest(list(zip(params, kinds))[rng.choice([0, 3]):])
        arrays = "".join(f"{array.name}: !llvm.ptr, " for array in self.arrays)
        return "\n".join([f"func.func @{name}({arrays}%trips: i64, %k: i64) -> i64 "
                          "attributes {no_inline} {", *self.lines, f"return {total} : i64", "}"])

    def call(self):
        """A row for @run. Addresses count from the first unmapped page."""
        rng = self.rng
        trips = self.known_trips or rng.choice(TRIPS)
        layout = rng.choice(["ends", "ends", "begins", "overlaps"])
        row = [trips, rng.choice([0, 1, -3, 77, 2 ** 33 + 5]),
               rng.randrange(3) * POOL + rng.randrange(POOL - ROOM - 1024) // 8 * 8]
        for index, array in enumerate(self.arrays):
            size = array.size_bytes(trips)
            room = PAGE + index * (ROOM + PAGE)
            at = room + (ROOM - size if layout == "ends" else 0)
            if layout == "overlaps" and rng.random() < 0.7:
                room = PAGE
                distance = rng.choice([*DISTANCES, trips - 1, trips])
                at = room + 2200 + rng.choice([-1, 1]) * distance * rng.choice(
                    [1, bits(array.kind) // 8, bits(array.kind) // 8])
            first, end = max(room, at // 8 * 8 - MARGIN), min(room + ROOM, at + size + MARGIN)
            row += [at, first, (end - first) // 8]
        return row


# A row has the trips, %k, where in the pool its data starts, and for each array its address and the
# place and number of the words around it. The pool has random bytes, small ones, and signs.
HARNESS = f"""
func.func private @mmap(i64, i64, i32, i32, i32, i64) -> !llvm.ptr
func.func private @mprotect(!llvm.ptr, i64, i32) -> i32
func.func private @memcpy(!llvm.ptr, !llvm.ptr, i64) -> !llvm.ptr
!rows = memref<{NUM_CALLS}x{ROW}xi64>

func.func private @mix(%hash: i64, %x: i64) -> i64 {{
  %odd = arith.constant 6364136223846793005 : i64
  %shift = arith.constant 29 : i64
  %sum = arith.addi %hash, %x : i64
  %product = arith.muli %sum, %odd : i64
  %high = arith.shrui %product, %shift : i64
  %mixed = arith.xori %product, %high : i64
  return %mixed : i64
}}

func.func private @at(%base: !llvm.ptr, %offset: i64) -> !llvm.ptr {{
  %at = llvm.getelementptr %base[%offset] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  return %at : !llvm.ptr
}}

func.func private @map() -> !llvm.ptr {{
  %zero = arith.constant 0 : i64
  %size = arith.constant {POOLS + 3 * POOL} : i64
  %page = arith.constant {PAGE} : i64
  %none = arith.constant 0 : i32
  %read_write = arith.constant 3 : i32
  %private_anonymous = arith.constant 34 : i32
  %no_file = arith.constant -1 : i32
  %base = func.call @mmap(%zero, %size, %read_write, %private_anonymous, %no_file, %zero)
      : (i64, i64, i32, i32, i32, i64) -> !llvm.ptr
  affine.for %i = 0 to {NUM_ARRAYS * (ROOM + PAGE) + 1} step {ROOM + PAGE} {{
    %offset = arith.index_cast %i : index to i64
    %at = func.call @at(%base, %offset) : (!llvm.ptr, i64) -> !llvm.ptr
    func.call @mprotect(%at, %page, %none) : (!llvm.ptr, i64, i32) -> i32
  }}
  %small = arith.constant 0x0303030303030303 : i64
  %signs = arith.constant 0x8000000080000000 : i64
  affine.for %i = {POOLS} to {POOLS + POOL} step 8 {{
    %offset = arith.index_cast %i : index to i64
    %seed = func.call @mix(%offset, %page) : (i64, i64) -> i64
    %bits = func.call @mix(%seed, %page) : (i64, i64) -> i64
    %few = arith.andi %bits, %small : i64
    %zeros = arith.andi %bits, %signs : i64
    %first = func.call @at(%base, %offset) : (!llvm.ptr, i64) -> !llvm.ptr
    %second = llvm.getelementptr %first[{POOL}] : (!llvm.ptr) -> !llvm.ptr, i8
    %third = llvm.getelementptr %second[{POOL}] : (!llvm.ptr) -> !llvm.ptr, i8
    llvm.store %bits, %first : i64, !llvm.ptr
    llvm.store %few, %second : i64, !llvm.ptr
    llvm.store %zeros, %third : i64, !llvm.ptr
  }}
  return %base : !llvm.ptr
}}

func.func private @array(%base: !llvm.ptr, %rows: !rows, %call: index, %index: index)
    -> !llvm.ptr {{
  %eight = arith.constant 8 : i64
  %pool = llvm.getelementptr %base[{POOLS}] : (!llvm.ptr) -> !llvm.ptr, i8
  %data = affine.load %rows[symbol(%call), 2] : !rows
  %offset = affine.load %rows[symbol(%call), 3 + 3 * symbol(%index)] : !rows
  %first = affine.load %rows[symbol(%call), 4 + 3 * symbol(%index)] : !rows
  %words = affine.load %rows[symbol(%call), 5 + 3 * symbol(%index)] : !rows
  %size = arith.muli %words, %eight : i64
  %number = arith.index_cast %index : index to i64
  %shared = func.call @at(%pool, %data) : (!llvm.ptr, i64) -> !llvm.ptr
  %from = llvm.getelementptr %shared[%number]
      : (!llvm.ptr, i64) -> !llvm.ptr, !llvm.array<25 x i64>
  %to = func.call @at(%base, %first) : (!llvm.ptr, i64) -> !llvm.ptr
  func.call @memcpy(%to, %from, %size) : (!llvm.ptr, !llvm.ptr, i64) -> !llvm.ptr
  %array = func.call @at(%base, %offset) : (!llvm.ptr, i64) -> !llvm.ptr
  return %array : !llvm.ptr
}}

func.func private @hash(%base: !llvm.ptr, %first: i64, %words: i64, %start: i64) -> i64 {{
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %from = func.call @at(%base, %first) : (!llvm.ptr, i64) -> !llvm.ptr
  %hash = scf.for %i = %zero to %words step %one iter_args(%old = %start) -> i64 : i64 {{
    %at = llvm.getelementptr %from[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i64
    %word = llvm.load %at : !llvm.ptr -> i64
    %new = func.call @mix(%old, %word) : (i64, i64) -> i64
    scf.yield %new : i64
  }}
  return %hash : i64
}}

func.func private @run(%base: !llvm.ptr, %rows: !rows, %loop: {SIGNATURE})
    attributes {{no_inline}} {{
  %zero = arith.constant 0 : i64
  %total = affine.for %call = 0 to {NUM_CALLS} iter_args(%old = %zero) -> i64 {{
    {"".join(f'''%c{i} = arith.constant {i} : index
    %a{i} = func.call @array(%base, %rows, %call, %c{i})
        : (!llvm.ptr, !rows, index, index) -> !llvm.ptr
    ''' for i in range(NUM_ARRAYS))}
    %trips = affine.load %rows[%call, 0] : !rows
    %k = affine.load %rows[%call, 1] : !rows
    %result = func.call_indirect %loop({"".join(f"%a{i}, " for i in range(NUM_ARRAYS))}%trips, %k)
        : {SIGNATURE}
    %start = func.call @mix(%old, %result) : (i64, i64) -> i64
    %new = affine.for %i = 0 to {NUM_ARRAYS} iter_args(%before = %start) -> i64 {{
      %first = affine.load %rows[%call, 4 + 3 * %i] : !rows
      %words = affine.load %rows[%call, 5 + 3 * %i] : !rows
      %after = func.call @hash(%base, %first, %words, %before) : (!llvm.ptr, i64, i64, i64) -> i64
      affine.yield %after : i64
    }}
    affine.yield %new : i64
  }}
  vector.print %total : i64
  return
}}
"""


def program(seeds):
    parts = [HARNESS]
    main = ["func.func @main() {", "%base = func.call @map() : () -> !llvm.ptr"]
    for seed in seeds:
        loop = Loop(random.Random(seed))
        parts.append(loop.function(f"loop{seed}"))
        rows = [loop.call() for _ in range(NUM_CALLS)]
        parts.append(f'memref.global "private" constant @rows{seed} : !rows = dense<{rows}>')
        main += [f"%rows{seed} = memref.get_global @rows{seed} : !rows",
                 f"%loop{seed} = func.constant @loop{seed} : {SIGNATURE}",
                 f"func.call @run(%base, %rows{seed}, %loop{seed}) "
                 f": (!llvm.ptr, !rows, {SIGNATURE}) -> ()"]
    return "\n".join([*parts, *main, "return", "}", ""])
