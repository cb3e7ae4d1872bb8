"""Exceptions, worded as the command words its errors."""

from __future__ import annotations

import re
from pathlib import Path
from typing import NamedTuple

STATUSES = "ok input unsupported symbol generator store range memory system argument internal"
CHECK = re.compile(
    r"(.*?)(?::(\d+):(\d+))?: error: (.*?)(?:\n([^\n]*):(\d+):(\d+): note: from here)?\n", re.S
)
EXCERPT_BYTES = 160


class Place(NamedTuple):
    """Lines and columns count from 1, and columns are in bytes. Both are 0 if not known."""

    file: str
    line: int
    column: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}" if self.line else self.file


class Error(Exception):
    """`place` is in the program's text, and `location` is what the op's `loc(...)` names."""

    __module__ = "tjit"
    message = ""
    place = Place("", 0, 0)
    location: Place | None = None


class CompileError(Error):
    """`status` is that of tjit.h, such as "input" for TJIT_ERR_INPUT."""

    __module__ = "tjit"
    status = ""


class CheckError(Error):
    """A running program failed a check or an assertion."""

    __module__ = "tjit"


def _fill(
    error: Error, message: str, place: Place, excerpt: bytes, column: int, origin: Place
) -> Error:
    lines = [f"{place}: {message}" if place.file else message]
    if excerpt and column:
        before = excerpt[: column - 1].decode(errors="replace")
        lines += [excerpt.decode(errors="replace"), re.sub(r"[^\t]", " ", before) + "^"]
    if origin.line and origin != place:
        lines.append(f"{origin}: note: from here")
    error.args = ("\n".join(lines),)
    error.message, error.place, error.location = message, place, origin if origin.line else None
    return error


def from_diagnostic(
    status: int,
    message: str,
    place: tuple[str, int, int],
    excerpt: bytes,
    column: int,
    origin: tuple[str, int, int],
) -> Error:
    error = CompileError()
    error.status = STATUSES.split()[status]
    return _fill(error, message, Place(*place), excerpt, column, Place(*origin))


def _line_of(source: str | bytes | Path, number: int) -> bytes:
    """A file is read again, as for a traceback, since its weights are too large to keep."""
    try:
        text = source.read_bytes() if isinstance(source, Path) else source
    except OSError:
        return b""
    text = text.encode() if isinstance(text, str) else text
    lines = text.removeprefix(b"\xef\xbb\xbf").split(b"\n", number)
    return lines[number - 1].rstrip(b"\r") if 0 < number <= len(lines) else b""


def from_check(report: str, source: str | bytes | Path) -> Error:
    """`source` is empty unless the report's place is in it."""
    parts = CHECK.fullmatch(report)
    if not parts:
        return _fill(CheckError(), report, Place("", 0, 0), b"", 0, Place("", 0, 0))
    place = Place(parts[1], int(parts[2] or 0), int(parts[3] or 0))
    origin = Place(parts[5] or "", int(parts[6] or 0), int(parts[7] or 0))
    start = place.column - EXCERPT_BYTES // 2 if place.column > EXCERPT_BYTES * 3 // 4 else 0
    excerpt = _line_of(source, place.line)[start:][:EXCERPT_BYTES]
    return _fill(CheckError(), parts[4], place, excerpt, place.column - start, origin)
