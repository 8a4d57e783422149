"""Short float vectors as values inside kernels, so that a whole row lives in the processor's registers.

``load(table, row, d)`` gives one; they add, subtract and multiply, with each other and with numbers. Numba's own
arrays live in memory, where the compiler must assume that every store changes every other array.
"""

import operator
from typing import Any

from llvmlite import ir
from numba import extending, types

_intrinsic: Any = extending.intrinsic
_overload: Any = extending.overload
_FAST = ("reassoc", "contract", "nsz")


class _Vector(types.Type):
    def __init__(self, dtype: Any, size: int) -> None:
        self.dtype, self.size = dtype, size
        super().__init__(f"Vector({dtype}, {size})")


@extending.register_model(_Vector)
class _Model(extending.models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _Vector) -> None:
        super().__init__(manager, kind, ir.VectorType(manager.lookup(kind.dtype).get_value_type(), kind.size))


def _row(context: Any, builder: Any, table_type: Any, table: Any, row: Any, vector: _Vector) -> Any:
    data = context.make_array(table_type)(context, builder, table).data
    start = builder.gep(data, [builder.mul(row, row.type(vector.size))])
    return builder.bitcast(start, context.get_value_type(vector).as_pointer())


@_intrinsic
def load(typing_context: Any, table: Any, row: Any, size: Any) -> Any:
    """A row of a C-contiguous table. `size` is its width, and must be a constant."""
    if not isinstance(size, types.IntegerLiteral):
        return None
    vector = _Vector(table.dtype, size.literal_value)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_row(context, builder, table, args[0], args[1], vector), align=4)

    return vector(table, types.int64, size), generate


@_intrinsic
def store(typing_context: Any, table: Any, row: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _row(context, builder, table, args[0], args[1], vector), align=4)

    return types.void(table, types.int64, vector), generate


@_intrinsic
def total(typing_context: Any, vector: Any) -> Any:
    """The sum of a vector's entries."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        number = args[0].type.element
        name = f"llvm.vector.reduce.fadd.v{vector.size}f{vector.dtype.bitwidth}"
        reduce = builder.module.declare_intrinsic(name, fnty=ir.FunctionType(number, [number, args[0].type]))
        return builder.call(reduce, [number(0), args[0]], fastmath=_FAST)

    return vector.dtype(vector), generate


def _define(operation: Any, instruction: str) -> None:
    @_intrinsic
    def apply(typing_context: Any, left: Any, right: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            other = args[1]
            if not isinstance(right, _Vector):  # a number goes into every lane
                lane = ir.IntType(32)
                first = builder.insert_element(args[0], context.cast(builder, other, right, left.dtype), lane(0))
                other = builder.shuffle_vector(first, first, ir.VectorType(lane, left.size)([0] * left.size))
            return getattr(builder, instruction)(args[0], other, flags=_FAST)

        return left(left, right), generate

    @_overload(operation, jit_options={"forceinline": True, "_nrt": False})
    def choose(left: Any, right: Any) -> Any:
        if not isinstance(left, _Vector):
            return None

        def implementation(left: Any, right: Any) -> Any:
            return apply(left, right)

        return implementation


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
