#!/bin/sh
# use-released.sh INPUTS FLAG...: runs a program with a stored op, and one with stored rewritings.
inputs=$1
shift
mlir-tjit "$inputs/version-1.mlir" "$@" --no-generate
mlir-tjit "$inputs/third.mlir" "$@" --no-generate
mlir-tjit "$inputs/third.mlir" "$@"
