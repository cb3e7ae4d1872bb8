"""Writes a program that prints the bits of constants of every small float type.

With `lowered` they are as arith-to-llvm leaves them; otherwise they are casts for MLIR to fold.
"""

import random
import sys

# Each type's bits, and the powers of two from below its least value to above its greatest.
TYPES = {
    "tf32": (19, -139, 129), "f8E5M2": (8, -19, 17), "f8E4M3": (8, -12, 9), "f8E3M4": (8, -9, 5),
    "f8E4M3FN": (8, -12, 10), "f8E5M2FNUZ": (8, -20, 17), "f8E4M3FNUZ": (8, -13, 9),
    "f8E4M3B11FNUZ": (8, -16, 6), "f6E2M3FN": (6, -6, 4), "f6E3M2FN": (6, -7, 6),
    "f4E2M1FN": (4, -4, 4), "f8E8M0FNU": (8, -127, 127),
}
rng = random.Random(1)
print("func.func @main() {")
for name, (bits, low, high) in TYPES.items():
    signs = (1,) if name == "f8E8M0FNU" else (1, -1)
    # Thirty-seconds hit every value and every tie of a type with up to four bits of fraction.
    values = [rng.choice(signs) * rng.randrange(32, 64) / 32 * 2.0 ** rng.randint(low, high)
              for _ in range(150)]
    values += [0.0, -0.0] if len(signs) == 2 else []
    literals = [f"{value:.17e}" for value in values] + [hex(2 ** bits - 1), "0x1"]
    for number, literal in enumerate(literals):
        value = f"%{name}_{number}"
        if sys.argv[1:] == ["lowered"]:
            print(f"{value} = llvm.mlir.constant({literal} : {name}) : i{bits}")
        else:
            print(f"{value}f = arith.constant {literal} : {name}")
            print(f"{value} = arith.bitcast {value}f : {name} to i{bits}")
        print(f"{value}w = arith.extui {value} : i{bits} to i64")
        print(f"vector.print {value}w : i64")
print("return\n}")
