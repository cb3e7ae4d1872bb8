"""Runs each program of a file, which must fail with the error that it marks: errors.py FILE

Programs are separated by `// -----`. A comment `// ^ message` marks the place on the line above.
A program that starts with neither a function nor an alias is the body of `@main`.
A comment `// flags: ...` gives the command more.
"""

import re
import subprocess
import sys

HEADER = "func.func @main(%i: i32, %l: i64, %f: f32, %c: i1, %p: !llvm.ptr) {"

failures = 0
for text in open(sys.argv[1]).read().split("// -----\n")[1:]:
    if not re.match(r'func\.func|"func\.func|llvm\.func|module|[#!]|// whole', text):
        text = f"{HEADER}\n{text}  return\n}}\n"
    mark = re.search(r"^( *// *)\^ (.*)$", text, re.M)
    line = text.count("\n", 0, mark.start())
    expected = f":{line}:{len(mark[1]) + 1}: error: {mark[2]}"
    flags = re.search(r"^// flags: (.*)$", text, re.M)
    ours = subprocess.run(
        ["mlir-tjit", "-", "--no-generate", "--compile-only", *(flags[1].split() if flags else [])],
        input=text,
        text=True,
        capture_output=True,
    )
    if ours.returncode != 1 or expected not in ours.stderr:
        print(f"{text}expected {expected}\nstatus {ours.returncode}: {ours.stderr}")
        failures += 1
sys.exit(failures != 0)
