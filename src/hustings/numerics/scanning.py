"""Text for kernels, many bytes at a time. ``text`` is an array of at least ``WIDTH`` bytes."""

from typing import Any

import numpy as np
from llvmlite import ir
from numpy.typing import NDArray

from hustings.numerics.jit import inline, intrinsic

Text = NDArray[np.uint8]
WIDTH = 64
NOT_A_NUMBER = -(2**31)

_EACH, _MIX = np.uint64(0x0101010101010101), np.uint64(0x9E3779B97F4A7C15)
_ZEROS, _SIXES, _HIGH = (_EACH * np.uint64(byte) for byte in (0x30, 0x06, 0xF0))
_PAIRS, _FOURS = np.uint64(0x00FF00FF00FF00FF), np.uint64(0x0000FFFF0000FFFF)


@inline
def places(text: Text, at: int, byte: int) -> Any:
    """Bit ``k`` says whether ``text[at + k]`` is ``byte``."""
    held = min(at, len(text) - WIDTH)
    return _matches(text, held, byte) >> np.uint64(at - held)


@intrinsic
def lowest_bit(_typing: Any, _bits: Any) -> Any:
    """The place of the lowest bit that is set, or ``WIDTH`` if none is."""

    from numba import types

    def build(_context: Any, builder: Any, _signature: Any, given: Any) -> Any:
        return builder.cttz(given[0], ir.IntType(1)(0))

    return types.int64(types.uint64), build


@inline
def number(text: Text, start: int, stop: int) -> int:
    """The value of up to 19 plain digits, or ``NOT_A_NUMBER``."""
    if not 0 < stop - start <= 19:
        return NOT_A_NUMBER
    value, others, size = np.uint64(0), np.uint64(0), (stop - start - 1) % 8 + 1
    while start < stop:
        digits = (_word(text, start) ^ _ZEROS) << np.uint64(64 - 8 * size)
        others |= (digits | (digits + _SIXES)) & _HIGH
        digits = (digits * np.uint64(10) + (digits >> np.uint64(8))) & _PAIRS
        digits = (digits * np.uint64(100) + (digits >> np.uint64(16))) & _FOURS
        digits = np.uint32(digits * np.uint64(10_000) + (digits >> np.uint64(32)))
        value = value * np.uint64(10**8) + digits
        start, size = start + size, 8
    return NOT_A_NUMBER if others or np.int64(value) < 0 else int(np.int64(value))


@inline
def hashed(key: Any, text: Text, start: int, stop: int) -> Any:
    """An unsigned 64-bit ``key`` with these bytes mixed in."""
    for at in range(start, stop, 8):
        key = mixed(key, _word(text, at) << np.uint64(8 * max(8 - stop + at, 0)))
    return key


@inline
def mixed(key: Any, word: Any) -> Any:
    """An unsigned 64-bit ``key`` with one whole number mixed in."""
    key = (key ^ np.uint64(word)) * _MIX
    key = (key ^ (key >> np.uint64(32))) * _MIX
    return key ^ (key >> np.uint64(32))


@inline
def _word(text: Text, at: int) -> Any:
    held = min(at, len(text) - 8)
    return _eight_bytes(text, held) >> np.uint64(8 * (at - held))


@intrinsic
def _eight_bytes(_typing: Any, text: Any, _at: Any) -> Any:
    from numba import types

    def build(context: Any, builder: Any, _signature: Any, given: Any) -> Any:
        data = context.make_array(text)(context, builder, given[0]).data
        return _load(builder, data, given[1], ir.IntType(64))

    return types.uint64(text, types.int64), build


@intrinsic
def _matches(_typing: Any, text: Any, _at: Any, _byte: Any) -> Any:
    from numba import types

    def build(context: Any, builder: Any, _signature: Any, given: Any) -> Any:
        data = context.make_array(text)(context, builder, given[0]).data
        vector = ir.VectorType(ir.IntType(8), WIDTH)
        one = builder.insert_element(vector(None), given[2], ir.IntType(32)(0))
        every = builder.shuffle_vector(one, one, ir.VectorType(ir.IntType(32), WIDTH)(None))
        same = builder.icmp_unsigned("==", _load(builder, data, given[1], vector), every)
        return builder.bitcast(same, ir.IntType(WIDTH))

    return types.uint64(text, types.int64, types.uint8), build


def _load(builder: Any, data: Any, at: Any, kind: Any) -> Any:
    return builder.load(builder.bitcast(builder.gep(data, [at]), kind.as_pointer()), align=1)
