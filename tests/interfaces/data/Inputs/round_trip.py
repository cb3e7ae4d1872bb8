"""Passes arrays through functions that return their arguments, in the working folder."""

import subprocess
from pathlib import Path

import numpy as np

TYPES = {
    "i1": "?", "i8": "i1", "i16": "i2", "i32": "i4", "i64": "i8", "index": "i8", "ui8": "u1",
    "ui64": "u8", "f16": "f2", "f32": "f4", "f64": "f8", "complex<f32>": "c8",
    "complex<f64>": "c16",
}


def save(name, array, version=None):
    with open(name, "wb") as file:
        np.lib.format.write_array(file, array, version)
    return name


def run(types, *flags):
    params = ", ".join(f"%a{i}: {t}" for i, t in enumerate(types))
    values = ", ".join(f"%a{i}" for i in range(len(types)))
    listed = ", ".join(types)
    text = f"func.func @main({params}) -> ({listed}) {{ return {values} : {listed} }}"
    return subprocess.run(["mlir-tjit", *flags], input=text, text=True, capture_output=True)


def check(cases):
    """Each case is a type, the array given, the array wanted back, and the file's version."""
    flags = []
    for i, (_, given, _, version) in enumerate(cases):
        name = save(f"in{i}.npy", given, version)
        flags += ["--input", name, "--output", f"out{i}.npy"]
        flags += ["--expect", name] if given.dtype.kind != "V" else ["--expect=1.5"]
    result = run([case[0] for case in cases], *flags, "--atol=0", "--rtol=0")
    assert result.returncode == 0, result.stderr
    for i, (spelling, _, wanted, _) in enumerate(cases):
        save("wanted.npy", wanted.copy(order="C"), (1, 0))
        got = np.load(f"out{i}.npy")
        assert (got.dtype, got.shape) == (wanted.dtype, wanted.shape), spelling
        assert got.tobytes() == wanted.tobytes(), spelling
        assert (Path(f"out{i}.npy").stat().st_size - got.nbytes) % 64 == 0


def refuse(spelling, contents, message):
    if isinstance(contents, bytes):
        Path("bad.npy").write_bytes(contents)
    else:
        save("bad.npy", contents)
    result = run([spelling], "--input=bad.npy")
    assert result.returncode == 1 and message in result.stderr, result.stderr


random = np.random.default_rng(1)
cases = []
for element, code in TYPES.items():
    values = random.uniform(-100, 100, (2, 3, 4)) + 1j * random.uniform(-1, 1, (2, 3, 4))
    real = values.real > 0 if code == "?" else abs(values) if "u" in code else values.real
    array = (values if "c" in code else real).astype(code)
    swapped = array.astype(array.dtype.newbyteorder(">"))
    cases += [
        (f"memref<2x3x4x{element}>", array, array, (1, 0)),
        (f"memref<?x3x?x{element}>", np.asfortranarray(array), array, (2, 0)),
        (f"memref<*x{element}>", np.asfortranarray(swapped), array, (3, 0)),
        (element, array[0, 0, 0, ...], array[0, 0, 0, ...], None),
    ]
small = np.array([1.0, -2.0, 96.0])
check(cases + [
    ("memref<3xf32>", small, small.astype("f4"), None),
    ("memref<3xi8>", small, small.astype("i1"), None),
    ("memref<3xbf16>", small, small.astype("f4"), None),
    ("memref<1xbf16>", np.array([0x3FC0], "u2").view("V2"), np.array([1.5], "f4"), None),
    ("memref<3xcomplex<f32>>", small.astype("i8"), small.astype("c8"), None),
    ("memref<1x?x1xf64>", small, small.reshape(1, 3, 1), None),
    ("memref<1xi8>", np.array([200], "u1"), np.array([-56], "i1"), None),
    ("memref<?x3xf32>", np.zeros((0, 3), "f4"), np.zeros((0, 3), "f4"), None),
])
check([("tensor<?x3xf64>", np.asfortranarray([small, -small]), np.array([small, -small]), None)])

good = Path(save("good.npy", np.zeros((4, 8), "f4"))).read_bytes()
matrix = "memref<4x8xf32>"
refuse(matrix, np.zeros((8, 4), "f4"), "must be 4x8xf32, and 'bad.npy' is 8x4xf32")
refuse(matrix, np.zeros(32, "f4"), "must be 4x8xf32, and 'bad.npy' is 32xf32")
refuse(matrix, np.full((4, 8), 0.1), "is 4x8xf64, and 4x8xf32 is needed")
refuse("memref<1xf64>", np.array([2**53 + 1]), "cannot hold the 9007199254740993 at [0]")
refuse("memref<1xf64>", np.array([1j]), "cannot hold the 0+1j")
refuse("memref<1xi1>", np.array([2]), "cannot hold the 2")
refuse("memref<1xui8>", np.array([-1], "i1"), "cannot hold the -1")
refuse(matrix, np.array(["a"]), "holds '<U1'")
refuse(matrix, np.zeros(1, [("a", "f4")]), "holds 'records'")
refuse(matrix, b"", "is not a .npy file")
refuse(matrix, b"PK\3\4", "not numpy.savez")
refuse(matrix, good[:6] + b"\4" + good[7:], "version 4.0")
refuse(matrix, good[:40], "ends within its header")
refuse(matrix, good[:-1], "has only 127 bytes of data, too few for its 4x8xf32")
refuse(matrix, good.replace(b"(4, 8)", b"(4;-8)"), "has a damaged header")
