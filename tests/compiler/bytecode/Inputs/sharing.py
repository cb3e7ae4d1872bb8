"""Prints a module whose bytecode is small, because it refers to one large thing many times."""

import sys


def function(lines, attributes=""):
    return "\n".join([f"func.func @main() attributes {{{attributes}}} {{", *lines, "return }"])


def numbers():
    return function([], f"x.list = [{', '.join(f'{i} : i65536' for i in range(3000))}]")


def types():
    aliases = ["!t0 = tuple<i1, i1>"]
    aliases += [f"!t{i + 1} = tuple<!t{i}, !t{i}>" for i in range(14)]
    uses = ", ".join(f"tuple<!t14, i{i + 1}>" for i in range(100))
    return "\n".join([*aliases, function([], f"x.list = [{uses}]")])


def lists():
    aliases = ["#l0 = [1, 2]", *(f"#l{i + 1} = [#l{i}, #l{i}]" for i in range(16))]
    lines = (f"%{i} = arith.constant {{x.list = #l16}} {i} : i32" for i in range(200))
    return "\n".join([*aliases, function(lines)])


def strings():
    lines = (f"%{i} = arith.constant {{x.text = #text}} 0 : i32" for i in range(1000))
    return f'#text = "{"x" * 400000}"\n' + function(lines)


def dictionaries():
    """Of a usual size, which any number of ops may share."""
    entries = ", ".join(f"x.a{i}" for i in range(40))
    return function(f"%{i} = arith.constant {{{entries}}} 0 : i32" for i in range(30000))


print(globals()[sys.argv[1]]())
