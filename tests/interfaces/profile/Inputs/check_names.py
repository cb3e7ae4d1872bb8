"""Profiles functions with awkward names, and reads the reports back with Python's own parsers."""

import csv
import json
import subprocess

PLAIN = [b"plain", b'a"b', b"a,b", b"a;=b", b"a\nb", b"a\\b", b"a\x7f\x01", "größe→𝛑".encode()]
VALUES = [b"=1+1", b"+x", b"-x", b"@x", b"\t=x", b"\r=x", b"007", b".5", b"TRUE", b"'x"]
VALUES += [b'=f("a",1)']
BROKEN = [b"a\xff", b"b\xc3", b"c\xc0\xaf", b"d\xed\xa0\x80", b"e\xf4\x90\x80\x80"]
FILE = b'q"\\\n\xe9.mlir'


def text(name):
    return name.decode(errors="replace")


def profile(path):
    subprocess.run(["mlir-tjit", FILE, f"--profile={path}"], check=True)
    return open(path, encoding="utf-8", newline="")


escaped = ["".join(f"\\{byte:02X}" for byte in name) for name in PLAIN + VALUES + BROKEN]
symbols = [f'@"{name}"' for name in escaped]
with open(FILE, "w") as source:
    source.writelines(f'func.func @"{n}"() {{ return }} loc("{n}":1:1)\n' for n in escaped)
    calls = "".join(f"call {symbol}() : () -> ()\n" for symbol in symbols)
    source.write(f"func.func @main() {{\n{calls}return\n}} loc(\"main\":1:1)\n")

as_they_are = {text(name) for name in PLAIN + BROKEN} | {"main"}
report = json.load(profile("p.json"))
assert report["file"] == text(FILE), report["file"]
for field in ("name", "function"):
    names = {site[field] for site in report["sites"]}
    assert names == as_they_are | {text(name) for name in VALUES}, names
assert all(site["location"]["file"] == site["name"] for site in report["sites"])
rows = list(csv.DictReader(profile("p.csv"), strict=True))
for field in ("name", "function", "location_file"):
    cells = {row[field] for row in rows}
    assert cells == as_they_are | {"'" + text(name) for name in VALUES}, cells
assert all(row["calls"] == "1" for row in rows), rows
