#!/usr/bin/python3
"""Rewrites bytecode so that each constant of the one byte 0xAB has 4.5 GiB: 7, a hole and 9."""

import io
import os
import sys
from pathlib import Path

SIZE = 9 << 29
ENTRIES, ENTRY_SIZES, RESOURCES, RESOURCE_SIZES = 2, 3, 5, 6
Piece = bytes | int  # a number is a hole


def take_number(stream: io.BytesIO) -> int:
    first = stream.read(1)[0]
    more = (first & -first).bit_length() - 1
    return int.from_bytes(bytes([first]) + stream.read(more), "little") >> (more + 1)


def number(value: int) -> bytes:
    return b"\0" + value.to_bytes(8, "little")


def length(pieces: list[Piece]) -> int:
    return sum(piece if isinstance(piece, int) else len(piece) for piece in pieces)


def enlarged(old: bytes) -> list[Piece]:
    """In an attribute and in a resource alike, the data comes last and follows its size."""
    return [old[:-2], number(SIZE), b"\7", SIZE - 2, b"\t"] if old.endswith(b"\3\xab") else [old]


def enlarge_entries(sizes: io.BytesIO, data: io.BytesIO) -> tuple[list[Piece], list[Piece]]:
    new_sizes: list[Piece] = [number(take_number(sizes)), number(take_number(sizes))]
    new_data: list[Piece] = []
    while sizes.tell() < len(sizes.getvalue()):
        dialect, count = take_number(sizes), take_number(sizes)
        new_sizes += number(dialect), number(count)
        for _ in range(count):
            size, is_encoded = divmod(take_number(sizes), 2)
            entry = enlarged(data.read(size))
            new_sizes.append(number(2 * length(entry) + is_encoded))
            new_data += entry
    return new_sizes, new_data


def main(path: Path) -> None:
    whole = path.read_bytes()
    header, stream, old = whole[: whole.index(0) + 1], io.BytesIO(whole), {}
    stream.seek(len(header))
    while kind := stream.read(1):
        old[kind[0]] = stream.read(take_number(stream))
    new: dict[int, list[Piece]] = {kind: [data] for kind, data in old.items()}
    entries = io.BytesIO(old[ENTRY_SIZES]), io.BytesIO(old[ENTRIES])
    new[ENTRY_SIZES], new[ENTRIES] = enlarge_entries(*entries)
    new[RESOURCES] = enlarged(old[RESOURCES])  # there is one, and only its kind follows its size
    new[RESOURCE_SIZES] = [old[RESOURCE_SIZES][:-2], number(length(new[RESOURCES])), b"\0"]
    with path.open("wb") as file:
        file.write(header)
        for section, pieces in new.items():
            for piece in bytes([section]), number(length(pieces)), *pieces:
                file.seek(piece, os.SEEK_CUR) if isinstance(piece, int) else file.write(piece)


main(Path(sys.argv[1]))
