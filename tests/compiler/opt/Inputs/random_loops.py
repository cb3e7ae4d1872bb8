"""Prints a C program of random loops over arrays that may overlap. Arguments: seed, how many."""

import random
import sys

TYPES = ["double", "double", "float", "uint8_t", "uint16_t", "uint32_t", "uint32_t", "uint64_t"]
DRIVER = """
#define RUN(T, f) do { \\
    static T memory[2400]; \\
    uint64_t hash = 0; \\
    for (int call = 0; call < 24; call++) { \\
        for (int i = 0; i < 2400; i++) memory[i] = (T)((i * 37 + call) % 61); \\
        T *a = memory + 1000, *b = a + shifts[call % 12], *c = a + shifts[(call * 5 + 3) % 11]; \\
        T (*volatile kept)(T *, T *, T *, int, int, T) = f; \\
        T result = kept(a, b, c, sizes[call % 7], call % 5 - 1, (T)(call + 1)); \\
        hash = mix(mix(hash, &result, sizeof result), memory, sizeof memory); \\
    } \\
    printf(#f " %llx\\n", (unsigned long long)hash); \\
} while (0)
#define PICK(l, test, r, z) ({ T p = l, q = r, other = z; p test q ? p : other; })
static const int shifts[] = {700, -700, 0, 1, -1, 2, -3, 4, 15, -16, 17, 333};
static const int sizes[] = {37, 0, 1, 4, 9, 33, 64};
static uint64_t mix(uint64_t hash, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++) hash = hash * 31 + ((const uint8_t *)bytes)[i];
    return hash;
}
"""


def element(is_simple):
    near = ["i", "i", "i", "i + 1", "i - 1", "i + 2", "i - 4", "i + k", "k", "3", "k * 20 + i"]
    near += ["3 * i", "40 - i"]
    far = ["2 * i", "n - i", "i * k", "i * 5 + 1", "(i + 1) * 3 - k", "j", "j + i", "i & 7"]
    return f"{random.choice('aabc')}[{random.choice(near if is_simple else near + far)}]"


def expression(kind, is_simple, depth):
    if not depth or random.random() < 0.25:
        return random.choice([element(is_simple)] * 5 + ["x", "3"] + ([] if is_simple else ["s"]))
    left = expression(kind, is_simple, depth - 1)
    if random.random() < 0.15:
        test = random.choice(["<", "<=", ">", ">=", "==", "!="])
        return f"PICK({left}, {test}, {element(is_simple)}, {random.choice(['x', '3'])})"
    if kind in ("float", "double"):
        if random.random() < 0.3:
            return f"({left} {random.choice(['* (T)0.25', '/ x'])})"
        return f"({left} {random.choice('+-')} {expression(kind, is_simple, depth - 1)})"
    right = expression(kind, is_simple, depth - 1)
    return f"(T)(1u * {left} {random.choice('+-*^&|')} {right})"


def statement(kind, is_simple):
    value = expression(kind, is_simple, 2)
    plain = [f"{element(is_simple)} = {value};"] * 2 + [f"{element(is_simple)} += {value};"]
    plain.append(f"s += {value};")
    others = [
        f"if ({element(False)} > 30) {random.choice(plain)}",
        f"if ({element(False)} == 59) {random.choice(['break', 'continue', 'return s'])};",
        f"for (int j = 0; j < {random.choice(['3', 'k'])}; j++) {random.choice(plain)}",
    ]
    return random.choice(plain if is_simple else plain + others)


def function(name, kind):
    is_simple = random.random() < 0.6
    counter = random.choice(["int", "int", "long", "long", "short"])
    header = random.choice(
        ["i = 0; i < n; i++"] * 4
        + ["i = k; i <= n; i++", "i = 0; i != n; i++", "i = n; i > 0; i--", "i = 1; i < n; i += 2"]
        + ["i = 0; i < 5; i++", "i = 0; i < 40; i++", "i = 0; i < n; i++, j += k"]
        + ["i = 0; i < n && j < 20; i++, j++", "i = 0; i < n; i += k + 2"]
    )
    body = " ".join(statement(kind, is_simple) for _ in range(random.choice([1, 1, 2, 3])))
    return f"""
#define T {kind}
T {name}(T *a, T *b, T *c, int n, int k, T x)
{{
    T s = 1;
    {counter} i, j = 2;
    for ({header}) {{ {body} }}
    return s + (T)(i + 9) + (T)(j + 99);
}}
#undef T"""


random.seed(int(sys.argv[1]))
kinds = [random.choice(TYPES) for _ in range(int(sys.argv[2]))]
print("#include <stdint.h>\n#include <stdio.h>", DRIVER)
for number, kind in enumerate(kinds):
    print(function(f"f{number}", kind))
print("int main(void) {", *(f"RUN({kind}, f{n});\n" for n, kind in enumerate(kinds)), "}")
