#!/usr/bin/python3 -B
"""Prints a program that runs a group of linalg ops, and prints a digest of each result.

Usage: cases.py GROUP tensor|memref static|dynamic
"""

import re
import sys
from collections.abc import Iterator

from program import Case, Program, element_of

IDENTITY = "affine_map<(i, j) -> (i, j)>"


def shaped(sizes: list[int], element: str) -> str:
    return "".join(f"{size}x" for size in sizes) + element if sizes else f"x{element}"


def named(name: str, ins: str, out: str, is_exact: bool = True) -> Case:
    return Case(f"linalg.{name} $ ->$", ins.split(), [out], is_exact)


def elementwise_cases() -> Iterator[Case]:
    unary = "exp log abs ceil floor negf reciprocal round sqrt rsqrt square tanh erf".split()
    for name in unary:
        is_exact = name not in ("exp", "log", "tanh", "erf")
        for op in name, f"elementwise kind=#linalg.elementwise_kind<{name}>":
            yield named(op, "+3x11xf32", "3x11xf32", is_exact)
    for name, elements in [("add", "f32 i8 i1 complex<f32>"), ("sub", "f64 i32 complex<f32>"),
                           ("mul", "f16 i64 i1 complex<f64>"), ("div", "f32 i32"),
                           ("div_unsigned", "i16"), ("max", "f32 i8"), ("min", "f64 i32")]:
        for element in elements.split():
            yield named(name, f"5x7x{element} +5x7x{element}", f"5x7x{element}")
    binary = "add sub mul div div_unsigned max_signed min_signed max_unsigned min_unsigned"
    for name in binary.split():
        op = f"elementwise kind=#linalg.elementwise_kind<{name}>"
        yield named(op, "37xi32 +37xi32", "37xi32")
    for op in "powf", "elementwise kind=#linalg.elementwise_kind<powf>":
        yield named(op, "+9xf32 9xf32", "9xf32", False)
    for op in "select", "elementwise kind=#linalg.elementwise_kind<select>":
        yield named(op, "4x9xi1 4x9xf32 4x9xf32", "4x9xf32")
    yield named("elementwise kind=#linalg.elementwise_kind<sub> indexing_maps = ["
                f"affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> (j)>, {IDENTITY}]",
                "9x4xf32 9xf32", "4x9xf32")
    yield named("add", "xf32 xf32", "xf32")
    yield named("add", "f32 6x5xf32", "6x5xf32")
    yield named("add", "0x5xf32 0x5xf32", "0x5xf32")
    for source, to in [("i8", "i32"), ("i64", "i16"), ("i32", "f32"), ("f64", "f32"), ("i1", "i8"),
                       ("f16", "f64"), ("+f32", "i32"), ("f32", "f32"), ("f32", "complex<f64>")]:
        for cast in "", "{cast = #linalg.type_fn<cast_unsigned>}":
            yield named(f"copy {cast}", re.sub(r"(\+?)(.*)", r"\g<1>3x13x\2", source, count=1),
                        f"3x13x{to}")
    for element in "f32 i1 i8 i128 index complex<f32>".split():
        yield named("fill", element, f"3x13x{element}")
    yield named("fill", "f64", "xf64")
    yield named("fill_rng_2d", "f64 f64 i32", "6x9xf32")


def product_cases() -> Iterator[Case]:
    layouts = {"matmul": "mk kn mn", "batch_matmul": "bmk bkn bmn", "matvec": "mk k m",
               "batch_reduce_matmul": "bmk bkn mn", "vecmat": "k kn n", "dot": "k k ",
               "batch_matvec": "bmk bk bm", "batch_vecmat": "bk bkn bn", "mmt4d": "mkpq nkrq mnpr",
               "batch_mmt4d": "bmkpq bnkrq bmnpr", "quantized_matmul": "mk kn mn",
               "quantized_batch_matmul": "bmk bkn bmn"}
    sizes = {"b": 2, "m": 5, "n": 9, "k": 7, "p": 2, "q": 3, "r": 4}

    def case(op: str, layout: str, source: str, to: str, extra: str = "") -> Case:
        a, b, c = ([sizes[letter] for letter in word] for word in layout.split(" "))
        return named(op, f"{shaped(a, source)} {shaped(b, source)} {extra}", shaped(c, to))

    def maps(loops: str, layout: str) -> str:
        return "indexing_maps = [" + ", ".join(
            f"affine_map<({', '.join(loops)}) -> ({', '.join(word)})>"
            for word in layout.split(" ")) + "]"

    for name, layout in layouts.items():
        yield case(name, layout, "i8", "i32", "i32 i32" if "quantized" in name else "")
        if "quantized" not in name:
            yield case(name, layout, "f32", "f32")
    for source, to in [("f16", "f32"), ("i1", "i1"), ("i16", "f64"), ("complex<f32>",) * 2]:
        yield case("matmul", "mk kn mn", source, to)
    unsigned = "{cast = #linalg.type_fn<cast_unsigned>}"
    yield case(f"matmul {unsigned}", "mk kn mn", "i8", "i32")
    for name, loops, layout in [("matmul", "mnk", "km nk mn"), ("matmul", "mnk", "k kn mn"),
                                ("batch_matmul", "bmnk", "mk bnk bmn"),
                                ("batch_reduce_matmul", "bmnk", "bkm kn mn"),
                                ("contract", "bmnkp", "pmbk nkp nbm"), ("contract", "k", "k k ")]:
        yield case(f"{name} {maps(loops, layout)}", layout, "f32", "f32")
    yield case(f"contract {maps('mnk', 'mk kn mn')} {unsigned}", "mk kn mn", "i8", "i16")
    yield named("matmul", "3x0xf32 0x4xf32", "3x4xf32")


WINDOWS = """conv_1d conv_2d conv_3d conv_1d_nwc_wcf conv_1d_ncw_fcw conv_2d_nhwc_hwcf
conv_2d_nhwc_fhwc conv_2d_nhwc_hwcf_q conv_2d_nhwc_fhwc_q conv_2d_nchw_fchw_q conv_2d_nchw_fchw
conv_2d_ngchw_fgchw conv_2d_ngchw_gfchw conv_2d_nhwgc_gfhwc conv_2d_nhwgc_gfhwc_q
conv_2d_ngchw_gfchw_q conv_3d_ndhwc_dhwcf conv_3d_ndhwc_dhwcf_q conv_3d_ncdhw_fcdhw
depthwise_conv_1d_nwc_wc depthwise_conv_1d_ncw_cw depthwise_conv_1d_nwc_wcm
depthwise_conv_2d_nhwc_hwc depthwise_conv_2d_nchw_chw depthwise_conv_2d_nhwc_hwc_q
depthwise_conv_2d_nhwc_hwcm depthwise_conv_2d_nhwc_hwcm_q depthwise_conv_3d_ndhwc_dhwc
depthwise_conv_3d_ncdhw_cdhw depthwise_conv_3d_ndhwc_dhwcm pooling_nhwc_sum pooling_nchw_sum
pooling_nhwc_max pooling_nhwc_max_unsigned pooling_nchw_max pooling_nhwc_min
pooling_nhwc_min_unsigned pooling_nwc_sum pooling_ncw_sum pooling_nwc_max pooling_nwc_max_unsigned
pooling_ncw_max pooling_nwc_min pooling_nwc_min_unsigned
pooling_ndhwc_sum pooling_ndhwc_max pooling_ndhwc_min""".split()


def window_case(name: str) -> Case:
    """The layouts are in the op's name."""
    words = re.findall(r"_(n[a-z]*w[a-z]*)(?:_([cdfghmw]{2,}))?(?:_|$)", name)
    image, kernel = words[0] if words else ("dhw"[-int(name[5]):],) * 2
    spatial = [letter for letter in image if letter in "dhw"]
    kernel = kernel or "".join(spatial)
    result = image.replace("c", "f") if "f" in kernel else image + "m" * ("m" in kernel)
    strides = {"d": 1, "h": 2, "w": 3} if words else dict.fromkeys("dhw", 1)
    dilations = {"d": 2, "h": 3, "w": 2} if words else dict.fromkeys("dhw", 1)
    others = {"n": 2, "c": 3, "f": 5, "g": 2, "m": 2}
    windows, outputs = {"d": 2, "h": 2, "w": 3}, {"d": 2, "h": 3, "w": 4}
    inputs = {k: (outputs[k] - 1) * strides[k] + (windows[k] - 1) * dilations[k] + 1 for k in "dhw"}
    attrs = ", ".join(f"{attr} = dense<{[steps[k] for k in spatial]}> : tensor<{len(spatial)}xi64>"
                      for attr, steps in [("strides", strides), ("dilations", dilations)] if words)
    is_quantized = name.endswith("_q")
    source, to = ("i8", "i32") if is_quantized or "unsigned" in name else ("f32", "f32")
    a, b, c = ([(others | sizes)[letter] for letter in layout]
               for layout, sizes in [(image, inputs), (kernel, windows), (result, outputs)])
    return named(f"{name} {{{attrs}}}",
                 f"{shaped(a, source)} {shaped(b, source)}" + " i32 i32" * is_quantized,
                 shaped(c, to))


def window_cases() -> Iterator[Case]:
    yield from map(window_case, WINDOWS)
    yield named("conv_2d_nhwc_hwcf", "1x6x7x2xf32 2x2x2x3xf32", "1x4x5x3xf32")
    yield named("pooling_nhwc_max {strides = dense<2> : vector<2xi64>}", "1x6x6x9xi16 2x2xf32",
                "1x3x3x9xi16")


def generic(maps: str, ins: str, outs: str, body: str, is_exact: bool = True) -> Case:
    """`maps` is as `i, j: i, j; j`. The body's arguments are %a, %b and so on."""
    loops, results = maps.split(":")
    spelled = [f"affine_map<({loops}) -> ({result})>" for result in results.split(";")]
    kinds = [f'"{"parallel" if loop in results.split(";")[-1] else "reduction"}"'
             for loop in re.findall(r"\w", loops)]
    args = [f"%{name}: {element_of(operand)}"
            for name, operand in zip("abcdef", (ins + " " + outs).split())]
    return Case(f"linalg.generic {{indexing_maps = [{', '.join(spelled)}], iterator_types = "
                f"[{', '.join(kinds)}]}} $ {{\n^bb0({', '.join(args)}):\n"
                + body.replace("; ", "\n") + "\n} ->$", ins.split(), outs.split(), is_exact)


def generic_cases() -> Iterator[Case]:
    copy = "linalg.yield %a : f32"
    total = "%r = arith.addf %a, %b : f32; linalg.yield %r : f32"
    for maps, source, out in [
            ("i, j: j, i; i, j", "9x5", "5x9"), ("i, j: i, j; j, i", "9x5", "5x9"),
            ("i, j: 0, j; i, j", "1x9", "5x9"), ("i, j: 2, j; i, j", "4x9", "5x9"),
            ("i, j: ; i, j", "", "5x9"), ("i: i, i; i", "6x6", "6"), ("i: i; i, i", "6", "6x6"),
            ("i: 29 - i; i", "30", "30"), ("i: i; 2 * i + 1", "30", "61"),
            ("i: i; 1, i", "30", "3x30"),
            ("i: i floordiv 4, i mod 4; i", "8x4", "30"), ("i: i; i ceildiv 3", "30", "11"),
            ("i, j: i, j; i", "5x9", "5"), ("i, j: i, j; j", "5x9", "9"),
            ("i, j: i, j; i + j", "5x9", "13"), ("i, j: i, j; ", "5x9", ""), (": ; ", "", ""),
            ("i, j: i, j; i, 0", "5x9", "5x1"), ("i, j: i, j; i", "5x0", "5")]:
        for body in copy, total:
            yield generic(maps, f"{source}xf32", f"{out}xf32", body)
    pair = "i, j: i, j; i, j"
    yield generic(pair, "5x9xi32", "5x9xi32",
                  "%i = linalg.index 0 : index; %j = linalg.index 1 : index; "
                  "%k = affine.apply affine_map<(i, j) -> ((i * 7 - j * 3) mod 5 + "
                  "(j - 4) floordiv 3 + i ceildiv 2)>(%i, %j); "
                  "%m = affine.min affine_map<(k) -> (k, 3)>(%k); "
                  "%n = arith.index_cast %m : index to i32; %r = arith.muli %n, %a : i32; "
                  "linalg.yield %r : i32")
    yield generic(pair, "5x9xf32", "5x9xf32",
                  "%h = arith.constant 0.5 : f32; %p = arith.cmpf ult, %a, %h : f32; "
                  "%s = arith.mulf %a, %outside : f32; %r = arith.select %p, %s, %b : f32; "
                  "linalg.yield %r : f32")
    yield generic(pair, "5x9xf32", "5x9xf32", "linalg.yield %outside : f32")
    yield generic(pair, "5x9xf32", "5x9xf32", "linalg.yield %b : f32")
    yield generic(pair, "5x9xf64", "5x9xf16",
                  "%r = arith.truncf %a : f64 to f16; linalg.yield %r : f16")
    yield generic(pair, "+5x9xi32", "5x9xi32",
                  "%q = arith.divsi %b, %a : i32; %k = arith.constant 7 : i32; "
                  "%r = arith.remui %q, %k : i32; linalg.yield %r : i32")
    yield generic(pair, "5x9xi32", "5x9xi32",
                  "%l, %h = arith.mulsi_extended %a, %b : i32; %s, %o = arith.addui_extended %l, %h"
                  " : i32, i1; %r = arith.select %o, %s, %h : i32; linalg.yield %r : i32")
    yield generic(pair, "5x9xi64", "5x9xi64",
                  "%t = arith.trunci %a : i64 to i5; %w = arith.extui %t : i5 to i128; "
                  "%k = arith.constant 36893488147419103233 : i128; %p = arith.muli %w, %k : i128; "
                  "%l = math.ctlz %p : i128; %r = arith.trunci %l : i128 to i64; "
                  "linalg.yield %r : i64")
    yield generic(pair, "5x9xindex", "5x9xindex",
                  "%p = index.cmp ult(%a, %b); %s = index.sub %a, %b; "
                  "%r = arith.select %p, %s, %a : index; linalg.yield %r : index")
    yield generic(pair, "5x9xcomplex<f32>", "5x9xf32",
                  "%k = complex.constant [2.0 : f32, 1.0 : f32] : complex<f32>; "
                  "%p = complex.mul %a, %k : complex<f32>; %r = complex.im %p : complex<f32>; "
                  "linalg.yield %r : f32")
    yield generic(pair, "5x9xf32", "5x9xf32",
                  "%r = func.call @twice(%a) : (f32) -> f32; linalg.yield %r : f32")
    yield generic(pair, "5x9xf32", "5x9xf32",
                  "%p = arith.cmpf ogt, %a, %b : f32; %j = linalg.index 1 : index; "
                  "%r = scf.if %p -> f32 {; %t = tensor.extract %table[%j] : tensor<9xf32>; "
                  "scf.yield %t : f32; } else {; scf.yield %b : f32; }; linalg.yield %r : f32")
    yield generic("i, j: i, j; i; i", "5x9xf32", "5xf32 5xi64",
                  "%j = linalg.index 1 : index; %n = arith.index_cast %j : index to i64; "
                  "%p = arith.cmpf ogt, %a, %b : f32; %m = arith.maximumf %a, %b : f32; "
                  "%k = arith.select %p, %n, %c : i64; linalg.yield %m, %k : f32, i64")
    yield generic("i, j: ; i, j; j, i", "f32", "5x9xf32 9x5xf32", "linalg.yield %c, %a : f32, f32")
    yield generic("i: i", "", "40xindex", "%i = linalg.index 0 : index; linalg.yield %i : index")
    for fold in "addi muli andi ori xori maxsi minui subi".split():
        yield generic("i, j: i, j; i", "3x41xi16", "3xi16",
                      f"%r = arith.{fold} %b, %a : i16; linalg.yield %r : i16")
    yield generic("i, j: i, j; i", "3x41xi32", "3xi32",
                  "%p = arith.muli %a, %b : i32; %r = arith.addi %p, %b : i32; "
                  "linalg.yield %r : i32")

    yield Case("linalg.map { arith.subf } $", ["5x9xf32", "5x9xf32"], ["5x9xf32"])
    yield Case("linalg.map { arith.cmpi {predicate = 2} } $", ["33xi8", "33xi8"], ["33xi1"])
    yield Case("linalg.map { func.call {callee = @twice} } $", ["33xf32"], ["33xf32"])
    yield Case("linalg.map $ (%a: i8, %b: f32) {\n%r = arith.sitofp %a : i8 to f32\n"
               "linalg.yield %r : f32\n}", ["33xi8"], ["33xf32"])
    yield Case("linalg.map $ (%b: f32) {\nlinalg.yield %outside : f32\n}", [], ["33xf32"])
    yield Case("linalg.reduce { arith.subf } $ dimensions = [0, 2]", ["3x4x5xf32"], ["4xf32"])
    yield Case("linalg.reduce { arith.maxsi } $ dimensions = [0]", ["50xi32"], ["xi32"])
    yield Case("linalg.reduce $ dimensions = [1] (%a: f32, %b: i8, %c: f32, %d: i8) {\n"
               "%r = arith.addf %a, %c : f32\n%s = arith.xori %b, %d : i8\n"
               "linalg.yield %r, %s : f32, i8\n}", ["5x9xf32", "5x9xi8"], ["5xf32", "5xi8"])
    yield Case("linalg.transpose $ permutation = [1, 2, 0]", ["3x4x5xi16"], ["4x5x3xi16"])
    yield Case("linalg.broadcast $ dimensions = [0, 2]", ["4xf64"], ["3x4x5xf64"])
    yield Case("linalg.broadcast $ dimensions = [0]", ["xi1"], ["7xi1"])


def softmax_cases() -> Iterator[Case]:
    for shape, dimension in [("3x4x19", 0), ("3x4x19", 1), ("3x4x19", 2), ("40", 0), ("5x1", 1)]:
        for element in "f32", "f64":
            operand = f"{shape}x{element}"
            yield Case(f"linalg.softmax dimension({dimension}) $ ->$", [operand], [operand], False)


def packing_cases() -> Iterator[Case]:
    for plain, packed, pads, how in [
            ("8x12", "4x4x2x3", False, "inner_dims_pos = [0, 1] inner_tiles = [2, 3]"),
            ("8x12", "4x4x3x2", False, "inner_dims_pos = [1, 0] inner_tiles = [3, 2]"),
            ("7x10", "3x4x2x4", True, "outer_dims_perm = [1, 0] inner_dims_pos = [0, 1] "
             "inner_tiles = [2, 4]"),
            ("3x5x7", "5x2x3x4", True, "outer_dims_perm = [1, 2, 0] inner_dims_pos = [2] "
             "inner_tiles = [4]"),
            ("5", "1x8", True, "inner_dims_pos = [0] inner_tiles = [8]"),
            ("3x4", "4x3", False, "outer_dims_perm = [1, 0] inner_dims_pos = [] inner_tiles = []")]:
        padding = "padding_value(%outside : f32)" if pads else ""
        yield Case(f"linalg.pack %x0 {padding} {how} into %x1 : $0 -> $1", [f"{plain}xf32"],
                   [f"{packed}xf32"])
        yield Case(f"linalg.unpack %x0 {how} into %x1 : $0 -> $1", [f"{packed}xf32"],
                   [f"{plain}xf32"])


def winograd_cases() -> Iterator[Case]:
    for m, r in (2, 3), (4, 3), (2, 5):
        for sides in (1, 1), (1, 0), (0, 1):
            def sizes(length: int) -> str:
                return "x".join(str(length if side else 1) for side in sides)

            tiles = f"{sizes(m + r - 1)}x{sizes(2)}x2x3xf32"
            for kind, source, out in [
                    ("filter", f"2x{sizes(r)}x3xf32", f"{sizes(m + r - 1)}x3x2xf32"),
                    ("input", f"2x{sizes(2 * m + r - 1)}x3xf32", tiles),
                    ("output", tiles, f"2x{sizes(2 * m)}x3xf32")]:
                # Stock MLIR cannot bufferize its own decomposition of the others.
                if sides[0]:
                    yield named(f"winograd_{kind}_transform fmr(F_{m}_{r})", source, out)


GROUPS = {"elementwise": elementwise_cases, "products": product_cases, "windows": window_cases,
          "generic": generic_cases, "softmax": softmax_cases, "packing": packing_cases,
          "winograd": winograd_cases}


def main() -> None:
    group, kind, sizes = sys.argv[1:]
    program = Program(kind, sizes == "dynamic")
    for number, case in enumerate(GROUPS[group]()):
        program.add(number, case)
    print(program.text())


if __name__ == "__main__":
    main()
