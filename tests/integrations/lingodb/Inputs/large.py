"""Prints a module whose tuple has 200 members and whose choices nest 300 deep."""

WIDTH, DEPTH = 200, 300
types = ", ".join(["i64"] * WIDTH)
print(f"!wide = tuple<{types}>\nfunc.func private @print(i64)\nfunc.func @main() {{")
for n in range(WIDTH):
    print(f"%c{n} = arith.constant {n} : i64")
print(f'%all = "util.pack"({", ".join(f"%c{n}" for n in range(WIDTH))}) : ({types}) -> !wide')
print("%true = arith.constant true")
for n in range(DEPTH):
    print(f"%r{n} = scf.if %true -> !wide {{")
print(f'%r{DEPTH} = "util.generic_memref_cast"(%all) : (!wide) -> !wide')
for n in reversed(range(DEPTH)):
    print(f"scf.yield %r{n + 1} : !wide }} else {{ scf.yield %all : !wide }}")
print(f'%each:{WIDTH} = "util.unpack"(%r0) : (!wide) -> ({types})')
print(f"call @print(%each#{WIDTH - 1}) : (i64) -> ()\nreturn }}")
