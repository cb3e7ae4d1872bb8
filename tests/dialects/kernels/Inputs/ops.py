"""The structured ops that cases.py runs."""

from collections.abc import Callable

Form = Callable[[str, str], str]  # the op's text, from its maps and its operands


def named(name: str, attributes: str = "") -> Form:
    return lambda maps, operands: f"linalg.{name} {attributes} {operands}"


def contract(maps: str, operands: str) -> str:
    return f"linalg.contract indexing_maps = [{maps}] {operands}"


def window(name: str, strides: list[int], dilations: list[int]) -> Form:
    vector = f"vector<{len(strides)}xi64>"
    attributes = f"strides = dense<{strides}> : {vector}, dilations = dense<{dilations}> : {vector}"
    return named(name, f"{{{attributes}}}")


def add(lines: str) -> str:
    return f"{lines}\n%r = arith.addf %z, %t : f32\nlinalg.yield %r : f32"


def fold(op: str, type_: str) -> str:
    return f"%r = arith.{op} : {type_}\nlinalg.yield %r : {type_}"


def copy(type_: str) -> str:
    return f"linalg.yield %x : {type_}"


MULTIPLY_ADD = add("%t = arith.mulf %x, %y : f32")
ARGMAX = """%k = linalg.index 1 : index
    %n = arith.index_cast %k : index to i64
    %more = arith.cmpf ogt, %x, %y : f32
    %m = arith.maximumf %x, %y : f32
    %at = arith.select %more, %n, %z : i64
    linalg.yield %m, %at : f32, i64"""
INDEXED = """%i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %p = arith.muli %i, %j : index
    %q = arith.addi %p, %j : index
    %n = arith.index_cast %q : index to i32
    %r = arith.addi %n, %x : i32
    linalg.yield %r : i32"""
RELU = """%zero = arith.constant 0.0 : f32
    %s = arith.addf %x, %y : f32
    %c = arith.cmpf ugt, %s, %zero : f32
    %r = arith.select %c, %s, %zero : f32
    linalg.yield %r : f32"""

NORMALIZE = """%one = arith.constant 1.0 : f32
    %square = arith.mulf %y, %y : f32
    %sum = arith.addf %square, %one : f32
    %root = math.sqrt %sum : f32
    %scale = arith.divf %one, %root : f32
    %d = arith.subf %x, %y : f32
    %r = arith.mulf %d, %scale : f32
    linalg.yield %r : f32"""
HEAVY_SUM = add("%t = math.exp %x : f32").replace("%z", "%y")
DIVIDE = """%one = arith.constant 1 : i32
    %odd = arith.ori %y, %one : i32
    %r = arith.divui %x, %odd : i32
    linalg.yield %r : i32"""

# Name: loops, inputs -> outputs, element types, and a named op or a body on %x, %y and %z.
OPS: dict[str, tuple[str, str, str, Form | str]] = {
    "product-f32": ("mnk", "m,k k,n -> m,n", "f32", named("matmul")),
    "product-f64-transposed": ("mnk", "k,m n,k -> m,n", "f64", contract),
    "product-i8": ("mnk", "m,k k,n -> m,n", "i8 i8 i32", named("matmul")),
    "product-generic": ("kmn", "m,k n,k -> m,n", "f32", MULTIPLY_ADD),
    "product-batch": ("bmnk", "b,m,k b,k,n -> b,m,n", "i64", named("batch_matmul")),
    "product-dense-layer": ("mnk", "m,k n,k -> m,n", "f32", contract),
    "product-nchw-strided": (
        "nfhwcij",
        "n,c,h*2+i,w*2+j f,c,i,j -> n,f,h,w",
        "f32",
        window("conv_2d_nchw_fchw", [2, 2], [1, 1]),
    ),
    "product-nhwc": (
        "nhwfijc",
        "n,h*2+i,w+j*2,c i,j,c,f -> n,h,w,f",
        "f32",
        window("conv_2d_nhwc_hwcf", [2, 1], [1, 2]),
    ),
    "product-nchw": (
        "nfhwcij",
        "n,c,h+i,w+j f,c,i,j -> n,f,h,w",
        "f32",
        named("conv_2d_nchw_fchw"),
    ),
    "window-depthwise": (
        "nhwcij",
        "n,h*2+i*2,w*2+j*2,c i,j,c -> n,h,w,c",
        "f32",
        window("depthwise_conv_2d_nhwc_hwc", [2, 2], [2, 2]),
    ),
    "window-max-nchw": (
        "nchwij",
        "n,c,h*2+i,w*2+j i,j -> n,c,h,w",
        "f32",
        window("pooling_nchw_max", [2, 2], [1, 1]),
    ),
    "window-sum-by-3": ("ncwi", "n,c,w*3+i i -> n,c,w", "f64", window("pooling_ncw_sum", [3], [1])),
    "reduce-matvec": ("mk", "m,k k -> m", "f32", named("matvec")),
    "reduce-columns": ("kn", "k,n -> n", "f32", fold("addf %x, %y", "f32")),
    "reduce-rows-max": ("mk", "m,k -> m,0", "f32", fold("maximumf %x, %y", "f32")),
    "reduce-all-i16": ("jk", "j,k -> ", "i16", fold("addi %x, %y overflow<none>", "i16")),
    "reduce-exp": ("mk", "m,k -> m", "f32", HEAVY_SUM),
    "reduce-argmax": ("mk", "m,k -> m m", "f32 f32 i64", ARGMAX),
    "map-bias": ("ncw", "n,c,w c -> n,c,w", "f32", RELU),
    "map-normalize": ("hwc", "h,w,c c -> h,w,c", "f32", NORMALIZE),
    "map-add": ("mn", "m,n m,n -> m,n", "f32", named("add")),
    "map-transpose": ("mn", "n,m -> m,n", "f32", copy("f32")),
    "map-index": ("mn", "m,n -> m,n", "i32", INDEXED),
    "map-exp": ("mn", "m,n -> m,n", "f32", named("exp")),
    "map-compare": ("n", "n n -> n", "f64 f64 i1", "%r = arith.cmpf olt, %x, %y : f64\n"
                    "linalg.yield %r : i1"),
    "rare-f16": ("mnk", "m,k k,n -> m,n", "f16", named("matmul")),
    "rare-bf16": ("mnk", "m,k k,n -> m,n", "bf16 bf16 f32", named("matmul")),
    "rare-i8-transpose": ("bmn", "n,b,m -> b,m,n", "i8", copy("i8")),
    "rare-f64-rows": ("mjk", "m,j,k -> m", "f64", fold("addf %x, %y", "f64")),
    "rare-middle": ("mkj", "m,j,k -> m", "f32", fold("addf %x, %y", "f32")),
    "rare-any": ("mk", "m,k -> m", "i1", fold("ori %x, %y", "i1")),
    "rare-product-i64": ("mk", "m,k -> m", "i64", fold("muli %x, %y", "i64")),
    "rare-dot": ("k", "k k -> ", "i32", named("dot")),
    "rare-outer": ("mn", "m n -> m,n", "f32", MULTIPLY_ADD),
    "rare-diagonal": ("mk", "m,m m,k -> m", "f32", MULTIPLY_ADD),
    "rare-two-layouts": ("mn", "m,n -> m,n n,m", "f32", "linalg.yield %x, %y : f32, f32"),
    "rare-spread": ("ij", "i j -> i+j", "f32", MULTIPLY_ADD),
    "rare-divide": ("mn", "m,n n -> m,n", "i32", DIVIDE),
    "rare-tanh": ("n", "n -> n", "f32", named("tanh")),
    "rare-conv": ("hwij", "h+i,w+j i,j -> h,w", "f32", named("conv_2d")),
    "rare-depthwise-nchw": (
        "nhwcij",
        "n,c,h+i,w+j c,i,j -> n,c,h,w",
        "f32",
        window("depthwise_conv_2d_nchw_chw", [1, 1], [1, 1]),
    ),
    "rare-grouped": (
        "ngfhwcij",
        "n,g,c,h*2+i,w*2+j f,g,c,i,j -> n,g,f,h,w",
        "f32",
        window("conv_2d_ngchw_fgchw", [2, 2], [1, 1]),
    ),
    "type-i4": ("mk", "m,k -> m", "i4", fold("addi %x, %y", "i4")),
    "type-i4-transpose": ("mn", "n,m -> m,n", "i4", copy("i4")),
    "type-i1": ("mn", "n,m m,n -> m,n", "i1", fold("xori %x, %y", "i1")),
    "type-i8": ("mn", "m,n m,n -> m,n", "i8", named("mul")),
    "type-i16": ("mnk", "m,k n,k -> m,n", "i16", contract),
    "type-i128": ("mnk", "m,k k,n -> m,n", "i128", named("matmul")),
    "type-complex": ("mk", "m,k k -> m", "complex<f32>", named("matvec")),
    "type-complex-copy": ("mn", "n,m -> m,n", "complex<f32>", copy("complex<f32>")),
    "type-vector": ("mk", "m,k -> m", "vector<2xi32>", fold("addi %x, %y", "vector<2xi32>")),
    "type-f8": ("mn", "n,m -> m,n", "f8E5M2", copy("f8E5M2")),
}
