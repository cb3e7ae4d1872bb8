"""What the native module asks about anything but a plain NumPy array."""

from __future__ import annotations

import importlib
from typing import Any

import numpy as np


def bfloat16() -> object:
    try:
        return importlib.import_module("ml_dtypes").bfloat16
    except ImportError:
        raise TypeError("NumPy has no bf16 of its own; install ml_dtypes") from None


def _is_read_only(value: Any) -> bool:
    """Before version 1, DLPack could not say so."""
    try:
        return memoryview(value).readonly
    except TypeError:
        return False
    except (BufferError, ValueError):  # a buffer cannot describe its elements, as with JAX's bf16
        return True


def export(value: Any) -> tuple[object, bool]:
    """A NumPy array, a DLPack capsule or why there is neither; and whether it may be written to."""
    if isinstance(value, np.ndarray):
        if hasattr(value, "mask"):
            return "cannot be a masked array", False
        return value, True
    if isinstance(value, np.generic):
        return np.asarray(value), False
    if hasattr(value, "__dlpack__"):
        try:
            capsule = value.__dlpack__(max_version=(1, 0))
        except TypeError:
            capsule = value.__dlpack__()
        if type(capsule).__name__ != "PyCapsule":
            return "has a __dlpack__ that gives no capsule", False
        return capsule, not _is_read_only(value)
    try:
        return np.asarray(memoryview(value)), True
    except TypeError:
        return f"must be an array, not of type {type(value).__name__}", False
