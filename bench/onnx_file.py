"""Writes an ONNX model. The numbers are those of the fields in onnx.proto."""

import struct
from collections.abc import Sequence
from dataclasses import dataclass, field

from .torch_forms import Array

IR_VERSION, OPSETS = 9, {"": 20, "com.microsoft": 1}
DATA_TYPES = {"float32": 1, "float64": 1, "uint8": 2, "int8": 3, "int32": 6, "int64": 7, "bool": 9}

Attribute = int | float | str | Sequence[int]


@dataclass
class Node:
    op: str  # with its domain, if it has one, as in com.microsoft.QLinearAdd
    inputs: Sequence[str]
    attributes: dict[str, Attribute] = field(default_factory=dict)


def varint(number: int) -> bytes:
    number %= 1 << 64
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def message(*fields: tuple[int, int | float | str | bytes]) -> bytes:
    parts = []
    for number, value in fields:
        if isinstance(value, int):
            parts += [varint(number << 3), varint(value)]
        elif isinstance(value, float):
            parts += [varint(number << 3 | 5), struct.pack("<f", value)]
        else:
            data = value.encode() if isinstance(value, str) else value
            parts += [varint(number << 3 | 2), varint(len(data)), data]
    return b"".join(parts)


def attribute(name: str, value: Attribute) -> bytes:
    if isinstance(value, (float, int, str)):
        number, kind = {float: (2, 1), int: (3, 2), str: (4, 3)}[type(value)]
        return message((1, name), (number, value), (20, kind))
    return message((1, name), *((8, each) for each in value), (20, 7))


def node(output: str, n: Node) -> bytes:
    domain, _, op = n.op.rpartition(".")
    attributes = ((5, attribute(*each)) for each in n.attributes.items())
    inputs = ((1, each) for each in n.inputs)
    return message(*inputs, (2, output), (4, op), *attributes, (7, domain))


def initializer(name: str, value: Array) -> bytes:
    data = value.astype("float32") if value.dtype.kind == "f" else value
    sizes = ((1, size) for size in value.shape)
    return message(*sizes, (2, DATA_TYPES[value.dtype.name]), (8, name), (9, data.tobytes()))


def value_info(name: str, value: Array) -> bytes:
    shape = message(*((1, message((1, size))) for size in value.shape))
    tensor_type = message((1, DATA_TYPES[value.dtype.name]), (2, shape))
    return message((1, name), (2, message((1, tensor_type))))


def model(
    nodes: dict[str, Node],
    constants: dict[str, Array],
    inputs: dict[str, Array],
    outputs: dict[str, Array],
) -> bytes:
    """Nodes are named by their outputs, and are in order. What no output needs is left out."""
    needed = set(outputs)
    for name in reversed(nodes):
        needed.update(nodes[name].inputs if name in needed else ())
    graph = message(
        *((1, node(name, each)) for name, each in nodes.items() if name in needed),
        (2, "main"),
        *((5, initializer(name, each)) for name, each in constants.items() if name in needed),
        *((11, value_info(*each)) for each in inputs.items()),
        *((12, value_info(*each)) for each in outputs.items()),
    )
    opsets = ((8, message((1, domain), (2, version))) for domain, version in OPSETS.items())
    return message((1, IR_VERSION), (7, graph), *opsets)
