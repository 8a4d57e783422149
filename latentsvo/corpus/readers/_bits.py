"""Instructions that Numba has no name for."""

from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils

WIDTH = 64
"""The bytes that `matches` compares at once."""

_intrinsic: Any = extending.intrinsic


def _load(context: Any, builder: Any, signature: Any, args: Any, kind: ir.Type, size: int) -> Any:
    array = context.make_array(signature.args[0])(context, builder, args[0])
    if context.enable_boundscheck:
        for offset in (0, size - 1):
            cgutils.do_boundscheck(context, builder, builder.add(args[1], args[1].type(offset)), array.nitems)
    return builder.load(builder.bitcast(builder.gep(array.data, [args[1]]), kind.as_pointer()), align=1)


@_intrinsic
def matches(typing_context: Any, text: Any, at: Any, byte: Any) -> Any:
    """Bit i is set where ``text[at + i] == byte``, for 64 bytes in one vector comparison."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector = ir.VectorType(ir.IntType(8), WIDTH)
        wanted = ir.Constant(vector, [byte.literal_value] * WIDTH)
        equal = builder.icmp_unsigned("==", _load(context, builder, signature, args, vector, WIDTH), wanted)
        return builder.bitcast(equal, ir.IntType(WIDTH))

    return (types.uint64(text, types.int64, byte), generate) if isinstance(byte, types.IntegerLiteral) else None


@_intrinsic
def lowest_bit(typing_context: Any, bits: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], ir.Constant(ir.IntType(1), 1))

    return types.int64(types.uint64), generate


@_intrinsic
def eight_bytes(typing_context: Any, text: Any, at: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _load(context, builder, signature, args, ir.IntType(64), 8)

    return types.uint64(text, types.int64), generate
