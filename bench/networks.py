"""Writes a network with seeded weights as NAME.mlir, with an input in NAME.input.npy and NumPy's
answer to it in NAME.expected.npy."""

import argparse
import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from .torch_forms import WEIGHT_FORMS, Function, Tensor

TOLERANCES = ["--atol=1e-3", "--rtol=1e-3"]  # for --expect


@dataclass(frozen=True)
class Size:
    """The defaults are the real ones."""

    side: int = 224  # of an image
    thinning: int = 1  # divides every number of channels, classes and heads
    tokens: int = 128
    past_tokens: int = 0  # whose keys and values are in a cache
    head_width: int = 64
    blocks: int = 1  # of GPT-2, which has 12


SMALL = Size(side=40, thinning=4, tokens=12, head_width=16)


def resnet18(f: Function, size: Size) -> Tensor:
    x = f.argument(1, 3, size.side, size.side)
    x = f.max_pool(f.relu(f.batch_norm(f.convolution(x, 64 // size.thinning, 7, 2))), 3, 2)
    for full_width in 64, 64, 128, 128, 256, 256, 512, 512:
        width = full_width // size.thinning
        stride = 1 if width == x.shape[1] else 2
        y = f.relu(f.batch_norm(f.convolution(x, width, 3, stride)))
        y = f.batch_norm(f.convolution(y, width, 3))
        shortcut = x if stride == 1 else f.batch_norm(f.convolution(x, width, 1, stride))
        x = f.relu(f.binary("addf", y, shortcut))
    return f.linear(f.average_pool(x), 1000 // size.thinning)


def inverted_residual(f: Function, x: Tensor, expansion: int, width: int, stride: int) -> Tensor:
    y = x if expansion == 1 else f.relu6(f.batch_norm(f.convolution(x, expansion * x.shape[1], 1)))
    y = f.relu6(f.batch_norm(f.depthwise_convolution(y, 3, stride)))
    y = f.batch_norm(f.convolution(y, width, 1))
    return f.binary("addf", x, y) if x.shape == y.shape else y


def mobilenet_v2(f: Function, size: Size) -> Tensor:
    x = f.argument(1, 3, size.side, size.side)
    x = f.relu6(f.batch_norm(f.convolution(x, 32 // size.thinning, 3, 2)))
    x = inverted_residual(f, x, 1, 16 // size.thinning, 1)
    stages = (24, 2, 2), (32, 3, 2), (64, 4, 2), (96, 3, 1), (160, 3, 2), (320, 1, 1)
    for width, count, first_stride in stages:
        for stride in [first_stride] + [1] * (count - 1):
            x = inverted_residual(f, x, 6, width // size.thinning, stride)
    x = f.relu6(f.batch_norm(f.convolution(x, 1280 // size.thinning, 1)))
    return f.linear(f.average_pool(x), 1000 // size.thinning)


def project(f: Function, x: Tensor, width: int) -> Tensor:
    rows = f.linear(f.reshape(x, x.shape[1:], [2, 1]), width, is_transposed=False)
    return f.reshape(rows, (1, *rows.shape), [2, 1])


def batch_product(f: Function, a: Tensor, b: Tensor) -> Tensor:
    product = f.matmul(*(f.reshape(each, each.shape[1:], [2, 1, 1]) for each in (a, b)))
    return f.reshape(product, (1, *product.shape), [2, 1, 1])


def remember(f: Function, x: Tensor, past_tokens: int) -> Tensor:
    """The cache comes as an argument, and leaves as a result that is longer by `x`."""
    f.further_results.append(f.append_rows(f.argument(*x.shape[:2], past_tokens, x.shape[3]), x))
    return f.further_results[-1]


def attention(f: Function, x: Tensor, mask: Tensor, head_width: int) -> Tensor:
    _, tokens, width = x.shape
    joined, heads = project(f, x, 3 * width), (1, tokens, width // head_width, head_width)
    query, key, value = (
        f.transpose(f.reshape(f.columns(joined, i * width, width), heads, [1, 1, 2]), 0, 2, 1, 3)
        for i in range(3)
    )
    if past_tokens := mask.shape[-1] - tokens:
        key, value = remember(f, key, past_tokens), remember(f, value, past_tokens)
    scores = batch_product(f, query, f.transpose(key, 0, 1, 3, 2))
    shares = f.softmax(f.masked(mask, f.binary("divf", scores, math.sqrt(head_width))))
    mixed = f.transpose(batch_product(f, shares, value), 0, 2, 1, 3)
    return project(f, f.reshape(mixed, x.shape, [1, 1, 2]), width)


def gpt2(f: Function, size: Size) -> Tensor:
    """Its transformer blocks, without the embeddings."""
    width = 12 // size.thinning * size.head_width
    x = f.argument(1, size.tokens, width)
    past = size.past_tokens
    mask = f.mask(np.tri(size.tokens, past + size.tokens, past, dtype=bool)[None, None])
    for _ in range(size.blocks):
        x = f.binary("addf", x, attention(f, f.layer_norm(x), mask, size.head_width))
        hidden = f.gelu(project(f, f.layer_norm(x), 4 * width))
        x = f.binary("addf", x, project(f, hidden, width))
    return x


NETWORKS: dict[str, Callable[[Function, Size], Tensor]] = {
    "resnet18": resnet18,
    "mobilenet-v2": mobilenet_v2,
    "gpt2": gpt2,
}


@dataclass
class Written:
    text: Path
    input: Path
    expected: Path
    weight_bytes: int


def write(network: str, stem: Path, size: Size, weight_form: str = "resource") -> Written:
    function = Function(network, 0, weight_form)
    result = NETWORKS[network](function, size)
    text, given, expected = (Path(f"{stem}.{end}") for end in ("mlir", "input.npy", "expected.npy"))
    stem.parent.mkdir(parents=True, exist_ok=True)
    with text.open("w") as file:
        function.write(file, result)
    np.save(given, function.arguments[0].value.astype(np.float32))
    np.save(expected, result.value.astype(np.float32))
    return Written(text, given, expected, function.weight_bytes)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python3 -m bench.networks", description=__doc__)
    parser.add_argument("network", choices=NETWORKS)
    parser.add_argument("name", type=Path, metavar="NAME")
    parser.add_argument("--small", action="store_true", help="every layer, with small tensors")
    parser.add_argument("--blocks", type=int, default=1, help="of gpt2")
    parser.add_argument("--weights", choices=WEIGHT_FORMS, default=WEIGHT_FORMS[0])
    options = parser.parse_args()
    size = replace(SMALL if options.small else Size(), blocks=options.blocks)
    write(options.network, options.name, size, options.weights)


if __name__ == "__main__":
    main()
