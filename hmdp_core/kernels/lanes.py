"""Eight float32 values as one numba value, so that a loop over topics is vector code.

A row of topics is short. The compiler's own vectoriser spends most of such a loop on overlap
checks and remainders, and it needs ``fastmath`` to sum. With explicit lanes there is neither:
rows are padded to a multiple of ``LANES``, and every operation rounds as IEEE 754 prescribes, in
an order that does not depend on the processor.

``load`` and ``store`` take a C-contiguous matrix of float32, or of uint16 holding probabilities
in units of 2**-15. They check no bounds.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

LANES = 8
UNITS = 2.0**15

_operation: Any = intrinsic  # numba's own annotations keep the first argument, which callers omit
_INDEX = ir.IntType(32)
_FLOATS = ir.VectorType(ir.FloatType(), LANES)
_INTEGERS = ir.VectorType(_INDEX, LANES)
_SHORTS = ir.VectorType(ir.IntType(16), LANES)


class LanesType(types.Type):
    """The numba type of eight float32 values."""


_lanes = LanesType("lanes")


@register_model(LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _FLOATS)


def _constant(value: float) -> Any:
    return ir.Constant(_FLOATS, [value] * LANES)


def _shuffle(builder: Any, vector: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.Constant(_INTEGERS, order))


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    """Pointer to the lanes that begin at ``matrix[row, column]``."""
    kind = signature.args[0]
    matrix = context.make_array(kind)(context, builder, args[0])
    row, column = (context.cast(builder, args[i], signature.args[i], types.intp) for i in (1, 2))
    width = cgutils.unpack_tuple(builder, matrix.shape)[1]
    first = builder.gep(matrix.data, [builder.add(builder.mul(row, width), column)])
    return builder.bitcast(first, (_SHORTS if kind.dtype == types.uint16 else _FLOATS).as_pointer())


def _is_matrix(kind: Any) -> bool:
    return kind.ndim == 2 and kind.layout == "C" and kind.dtype in (types.float32, types.uint16)


@_operation
def load(_: Any, matrix: Any, row: Any, column: Any) -> Any:
    """``matrix[row, column : column + LANES]``."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        value = builder.load(_address(context, builder, signature, args), align=2)
        if matrix.dtype == types.float32:
            return value
        units = builder.sitofp(builder.zext(value, _INTEGERS), _FLOATS)
        return builder.fmul(units, _constant(1 / UNITS))

    return (_lanes(matrix, row, column), generate) if _is_matrix(matrix) else None


@_operation
def store(_: Any, matrix: Any, row: Any, column: Any, value: Any) -> Any:
    """Write lanes to ``matrix[row, column : column + LANES]``; return them as they were stored."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kept = written = args[3]
        if matrix.dtype == types.uint16:
            # Adding 256 leaves a float32 with a last bit of 2**-15: the sum is rounded to whole
            # units, and its low 16 bits are their number.
            shifted = builder.fadd(kept, _constant(256.0))
            written = builder.trunc(builder.bitcast(shifted, _INTEGERS), _SHORTS)
            kept = builder.fsub(shifted, _constant(256.0))
        builder.store(written, _address(context, builder, signature, args), align=2)
        return kept

    return (_lanes(matrix, row, column, _lanes), generate) if _is_matrix(matrix) else None


def _prefetcher(to_write: bool) -> Any:
    """Ask for the cache line of ``matrix[row, column]`` ahead of its use."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = builder.bitcast(_address(context, builder, signature, args), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _INDEX, _INDEX, _INDEX])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, _INDEX(int(to_write)), _INDEX(3), _INDEX(1)])
        return context.get_dummy_value()

    @_operation
    def request(_: Any, matrix: Any, row: Any, column: Any) -> Any:
        return types.none(matrix, row, column), generate

    return request


prefetch, prefetch_to_write = _prefetcher(False), _prefetcher(True)


@_operation
def spread(_: Any, number: Any) -> Any:
    """One number in every lane."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        value = context.cast(builder, args[0], number, types.float32)
        first = builder.insert_element(_constant(0.0), value, _INDEX(0))
        return _shuffle(builder, first, [0] * LANES)

    return _lanes(number), generate


@_operation
def total(_: Any, value: Any) -> Any:
    """The sum of the lanes, as a float32."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector = args[0]
        for step in (4, 2, 1):
            partners = _shuffle(builder, vector, [lane ^ step for lane in range(LANES)])
            vector = builder.fadd(vector, partners)
        return builder.extract_element(vector, _INDEX(0))

    return types.float32(_lanes), generate


@_operation
def running_sum(_: Any, value: Any) -> Any:
    """In each lane, the sum of the lanes up to it."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector = args[0]
        for step in (1, 2, 4):
            order = [lane - step if lane >= step else LANES for lane in range(LANES)]
            earlier = builder.shuffle_vector(vector, _constant(0.0), ir.Constant(_INTEGERS, order))
            vector = builder.fadd(vector, earlier)
        return vector

    return _lanes(_lanes), generate


@_operation
def zeroed(_: Any, value: Any, lane: Any) -> Any:
    """With zero in that lane, if there is one of that number."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        numbers = ir.Constant(_INTEGERS, list(range(LANES)))
        first = builder.insert_element(numbers, builder.trunc(args[1], _INDEX), _INDEX(0))
        chosen = builder.icmp_signed("==", _shuffle(builder, first, [0] * LANES), numbers)
        return builder.select(chosen, _constant(0.0), args[0])

    return _lanes(_lanes, types.int64), generate


@_operation
def count_at_most(_: Any, left: Any, right: Any) -> Any:
    """The number of lanes in which ``left`` is at most ``right``."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        bits = builder.bitcast(builder.fcmp_ordered("<=", *args), ir.IntType(LANES))
        return builder.ctpop(builder.zext(bits, ir.IntType(64)))

    return types.uint64(_lanes, _lanes), generate


@_operation
def root(_: Any, value: Any) -> Any:
    """The square root of each lane."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind = ir.FunctionType(_FLOATS, [_FLOATS])
        return builder.call(
            cgutils.get_or_insert_function(builder.module, kind, "llvm.sqrt.v8f32"), args
        )

    return _lanes(_lanes), generate


def _lanewise(emit: Callable[[Any, Any, Any], Any]) -> Any:
    @_operation
    def operation(_: Any, left: Any, right: Any) -> Any:
        return _lanes(_lanes, _lanes), lambda _c, builder, _s, args: emit(builder, *args)

    return operation


def _define_operator(symbol: Any, operation: Any) -> None:
    @overload(symbol)
    # numba compares this signature with the lambda's, annotations included.
    def _(left, right):  # type: ignore[no-untyped-def]  # noqa: ANN001, ANN202
        if left == right == _lanes:
            return lambda left, right: operation(left, right)


larger = _lanewise(lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
_define_operator(operator.add, _lanewise(ir.IRBuilder.fadd))
_define_operator(operator.sub, _lanewise(ir.IRBuilder.fsub))
_define_operator(operator.mul, _lanewise(ir.IRBuilder.fmul))
_define_operator(operator.truediv, _lanewise(ir.IRBuilder.fdiv))


def padded(width: int) -> int:
    """The least multiple of ``LANES`` that holds ``width`` values."""
    return -(-int(width) // LANES) * LANES


def pad(matrix: np.ndarray) -> np.ndarray:
    """A float32 copy that ``load`` can read, with zeros in the added columns."""
    result = np.zeros((len(matrix), padded(matrix.shape[1])), np.float32)
    result[:, : matrix.shape[1]] = matrix
    return result
