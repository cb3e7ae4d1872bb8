"""Cuts programs into seeds: small functions of one op each, in custom and in generic form."""

import re
from collections import Counter

import oracle

SEEDS_PER_KIND = 2
LONGEST_SEED = 1500
OP = re.compile(r'^( +)(?:%[^=]* = )?"([\w.]+)"\(([^)]*)\)')
VALUE = re.compile(r"%[\w#]+")
TAKEN = ("affine arith builtin cf complex index llvm math memref scf ub vector").split()


def input_types(line):
    """The types in the `: (...) -> ...` that ends a generic op."""
    types, depth = [""], 0
    text = re.sub(r'"[^"]*"', lambda m: m[0].replace(" : (", " :("), line)
    for c in text[text.rindex(" : (") + 4:].replace("->", "\0"):
        depth += (c in "([{<") - (c in ")]}>")
        if depth < 0:
            break
        if c == "," and not depth:
            types.append("")
        else:
            types[-1] += c.replace("\0", "->")
    return [t.strip() for t in types]


def ops_in(lines):
    """Each op's name, operands, and first and last line."""
    for first, line in enumerate(lines):
        if match := OP.match(line):
            last = first
            while line.endswith("({") and not lines[last].startswith(match[1] + "})"):
                last += 1
            yield match[2], VALUE.findall(match[3]), first, last


def isolate(lines):
    """A function that has these lines, and takes whatever they use as arguments."""
    defined = set()
    for line in lines:
        defined.update(VALUE.findall(line if line.lstrip()[0] == "^" else line.split('"')[0]))
    free = {}
    for _, operands, _, last in ops_in(lines):
        for name, kind in zip(operands, input_types(lines[last])):
            if name.split("#")[0] not in defined:
                free[name] = kind
    body = VALUE.sub(lambda m: m[0].replace("#", "_") if m[0] in free else m[0], "\n".join(lines))
    arguments = ", ".join(f"{name.replace('#', '_')}: {kind}" for name, kind in free.items())
    return f"func.func @f({arguments}) {{\n{body}\n  return\n}}\n"


def cut(programs):
    found, seen = {}, Counter()
    for program in oracle.reprint(programs, is_generic=True):
        lines = program.splitlines()
        for name, _, first, last in ops_in(lines):
            kind = (name, *re.findall(r"(\w+) = ", lines[first].split('"', 2)[2]))
            size = sum(map(len, lines[first:last + 1]))
            if name.split(".")[0] in TAKEN and size < LONGEST_SEED and seen[kind] < SEEDS_PER_KIND:
                seed = isolate(lines[first:last + 1])
                shape = VALUE.sub("%", seed)
                seen[kind] += shape not in found
                found.setdefault(shape, seed)
    return list(found.values())


def from_files(paths):
    """A file's short programs are seeds as they are, as well."""
    programs = [part for path in paths for part in path.read_text().split("// -----\n")]
    programs = [re.sub(r"^ *//.*\n", "", program, flags=re.M) for program in programs]
    short = [program for program in programs if 0 < len(program.strip()) < LONGEST_SEED]
    whole = [program for program, error in zip(short, oracle.errors(short)) if not error]
    parts = cut(programs)
    return [*whole, *oracle.reprint(parts, False), *oracle.reprint(whole + parts, True)]
