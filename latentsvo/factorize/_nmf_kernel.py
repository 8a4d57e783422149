"""The sparse product (X / ABᵀ) B, fused so that ABᵀ is only ever known at a few non-zeros of X.

The innermost step is written as LLVM vectors of 16 floats. Left to itself LLVM uses half of an AVX-512 register and
one chain of additions; on a narrower processor it splits these vectors, so the code runs anywhere.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from latentsvo._base.kernels import kernel

LANES = 16  # floats in a vector: the rows of A and B are padded to a multiple of this
GROUP = 4  # non-zeros handled together; with more, the cache is slower to fetch their rows of B
TINY = 1e-30  # the least value of ABᵀ that is divided by
_TILE_BYTES = 2**18  # the rows of B in use at one time, sized to stay in the second-level cache

_FLOAT = ir.FloatType()
_VECTOR = ir.VectorType(_FLOAT, LANES)


def _shuffle(builder: ir.IRBuilder, left: ir.Value, right: ir.Value, lanes: list[int]) -> ir.Value:
    return builder.shuffle_vector(left, right, ir.Constant(ir.VectorType(ir.IntType(32), len(lanes)), lanes))


def _multiply_add(builder: ir.IRBuilder, left: ir.Value, right: ir.Value, total: ir.Value) -> ir.Value:
    return builder.fadd(builder.fmul(left, right, flags=["contract"]), total, flags=["contract"])


def _sum_each(builder: ir.IRBuilder, vectors: list[ir.Value]) -> ir.Value:
    """A vector whose lane i is the sum of vectors[i], by adding neighbouring lanes of two vectors at a time."""
    while len(vectors) > 1 or vectors[0].type.count > GROUP:
        lanes = range(vectors[0].type.count * min(2, len(vectors)))
        vectors = [
            builder.fadd(
                _shuffle(builder, left, right, list(lanes[::2])), _shuffle(builder, left, right, list(lanes[1::2]))
            )
            for left, right in zip(vectors[::2], vectors[1::2] or vectors, strict=True)
        ]
    return vectors[0]


@intrinsic
def _add_group(
    typing_context: Any, A: Any, B: Any, out: Any, row: Any, columns: Any, x: Any, ratios: Any, at: Any
) -> Any:
    """For e in at : at + GROUP and b = B[columns[e]]: ratios[e] = x[e] / (A[row] · b); out[row] += ratios[e] b."""

    def generate(context: Any, builder: ir.IRBuilder, signature: Any, arguments: Any) -> None:
        A, B, out, row, columns, x, ratios, at = (
            context.make_array(kind)(context, builder, value) if isinstance(kind, types.Array) else value
            for kind, value in zip(signature.args, arguments, strict=True)
        )
        index = row.type
        width = builder.extract_value(B.shape, 1)
        group = ir.VectorType(_FLOAT, GROUP)

        def pointer(start: ir.Value, offset: ir.Value, kind: ir.Type = _VECTOR) -> ir.Value:
            return builder.bitcast(builder.gep(start, [offset]), kind.as_pointer())

        def load(start: ir.Value, offset: ir.Value, kind: ir.Type = _VECTOR) -> ir.Value:
            return builder.load(pointer(start, offset, kind), align=4, typ=kind)

        def row_of(matrix: Any, number: ir.Value) -> ir.Value:
            return builder.gep(matrix.data, [builder.mul(builder.sext(number, index), width)])

        a_row, out_row = row_of(A, row), row_of(out, row)
        b_rows = [row_of(B, load(columns.data, builder.add(at, index(e)), ir.IntType(32))) for e in range(GROUP)]

        sums = [cgutils.alloca_once_value(builder, _VECTOR([0.0] * LANES)) for _ in b_rows]
        with cgutils.for_range_slice(builder, index(0), width, index(LANES)) as (k, _):
            a = load(a_row, k)
            for b_row, total in zip(b_rows, sums, strict=True):
                builder.store(_multiply_add(builder, a, load(b_row, k), builder.load(total)), total)

        dots = _sum_each(builder, [builder.load(total) for total in sums])
        tiny = group([TINY] * GROUP)
        ratio = builder.fdiv(load(x.data, at, group), builder.select(builder.fcmp_ordered(">", dots, tiny), dots, tiny))
        builder.store(ratio, pointer(ratios.data, at, group), align=4)

        weights = [_shuffle(builder, ratio, ratio, [e] * LANES) for e in range(GROUP)]
        with cgutils.for_range_slice(builder, index(0), width, index(LANES)) as (k, _):
            total = load(out_row, k)
            for b_row, weight in zip(b_rows, weights, strict=True):
                total = _multiply_add(builder, weight, load(b_row, k), total)
            builder.store(total, pointer(out_row, k), align=4)

    return types.void(A, B, out, types.intp, columns, x, ratios, types.intp), generate


@kernel
def pad_rows(
    starts: np.ndarray,
    columns: np.ndarray,
    x: np.ndarray,
    new_starts: np.ndarray,
    new_columns: np.ndarray,
    new_x: np.ndarray,
) -> None:
    """Copy CSR rows to longer ones, whose spare entries keep their value (zero) and repeat the row's last column."""
    for row in range(len(starts) - 1):
        shift = new_starts[row] - starts[row]
        for entry in range(starts[row], starts[row + 1]):
            new_columns[entry + shift] = columns[entry]
            new_x[entry + shift] = x[entry]
        for entry in range(starts[row + 1] + shift, new_starts[row + 1]):
            new_columns[entry] = new_columns[entry - 1]


@kernel
def add_numerator(
    starts: np.ndarray,
    columns: np.ndarray,
    x: np.ndarray,
    A: np.ndarray,
    B: np.ndarray,
    cursors: np.ndarray,
    ratios: np.ndarray,
    out: np.ndarray,
) -> None:
    """Set `ratios` to X / ABᵀ at the entries of X, and add (X / ABᵀ) B to `out`.

    X is CSR with rows padded to a multiple of GROUP entries; `cursors` is a copy of `starts` to work in. Each row is
    summed in the order of its entries, so the result depends neither on the tiles nor on the other rows.
    """
    entries_per_row = len(x) // len(A) + 1
    tile = max(_TILE_BYTES // (4 * B.shape[1]), 4 * GROUP * len(B) // entries_per_row) + 1
    for tile_end in range(tile, len(B) + tile, tile):
        for row in range(len(A)):
            at, end = cursors[row], starts[row + 1]
            while at < end and columns[at] < tile_end:
                _add_group(A, B, out, row, columns, x, ratios, at)  # type: ignore[call-arg]
                at += GROUP
            cursors[row] = at
