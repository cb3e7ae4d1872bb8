#!/bin/sh
# Usage: try-ops.sh FLAGS OP...   Prints the error for a function that has each op.
flags=$1
shift
for op in "$@"; do
    printf 'func.func @main() {\n%s\nreturn\n}\n' "$op" > op.mlir
    # shellcheck disable=SC2086
    mlir-tjit op.mlir $flags 2>&1 | grep error:
done
