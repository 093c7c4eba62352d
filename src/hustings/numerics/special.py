"""Exponential, logarithm and the two link functions, for use inside kernels.

The C library's versions are calls, which keep a loop from vectorising. These expand in place to
branch-free arithmetic in the precision of their argument: relative error is about 1e-6 for
float32 and 1e-11 for float64. Arguments must be finite.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any

from llvmlite import ir

from hustings.numerics.jit import intrinsic

# Chebyshev interpolants of Φ(−a)·exp(a²/2)/t in u = 2t − 1, where t = 4/(4 + a).
# fmt: off
_TAIL = {
    32: (0.1888212818091101, 0.1519741488994338, 0.09678438987360814, 0.04663104607901334,
         0.01509882835757752, 0.001880313882599904, -0.0008690491151149614,
         -0.0003939380203929586, 3.233503079727029e-05, 4.065407896050033e-05),
    64: (0.1888212826039375, 0.1519741604869706, 0.09678435018745661, 0.0466304647789683,
         0.01509914363217771, 0.001885043163566869, -0.0008699218103768379,
         -0.0004076786387618559, 3.33278189912521e-05, 5.768530605187958e-05,
         -4.483254416871743e-07, -8.613248932880523e-06, 1.208182907309685e-07,
         1.28293649209333e-06, -8.6368670743541e-08, -1.298348404246802e-07,
         1.64938920819866e-08),
}
# A weighted least-squares fit to the fourth root of φ(z)/Φ(z), over the range below.
_ROOT_OF_SLOPE = (
    0.945123504, -0.188597925, -0.0242186796, -0.00116912314, 0.000876868496,
    0.000291672962, 1.55138894e-05, -7.90340864e-06, -1.09809539e-06,
)
# fmt: on
_SLOPE_FROM, _SLOPE_TO = -4.0, 4.8
_MANTISSA_BITS = {32: 23, 64: 52}
_EXPONENT_BIAS = {32: 127, 64: 1023}
_EXP_LIMIT = {32: 60.0, 64: 600.0}  # short of the subnormal range, where arithmetic is slow
_DENSITY_AT_ZERO = 1 / math.sqrt(2 * math.pi)


class _Real:
    """A floating-point value in the code being generated, with Python's operators."""

    def __init__(self, builder: Any, value: Any) -> None:
        self.builder = builder
        self.value = value
        self.bits = 32 if isinstance(value.type, ir.FloatType) else 64

    def _raw(self, other: _Real | float) -> Any:
        return other.value if isinstance(other, _Real) else ir.Constant(self.value.type, other)

    def _apply(self, operation: str, left: _Real | float, right: _Real | float) -> _Real:
        emit = getattr(self.builder, operation)
        return _Real(self.builder, emit(self._raw(left), self._raw(right), flags=("contract",)))

    def __add__(self, other: _Real | float) -> _Real:
        return self._apply("fadd", self, other)

    def __sub__(self, other: _Real | float) -> _Real:
        return self._apply("fsub", self, other)

    def __rsub__(self, other: float) -> _Real:
        return self._apply("fsub", other, self)

    def __mul__(self, other: _Real | float) -> _Real:
        return self._apply("fmul", self, other)

    def __truediv__(self, other: _Real | float) -> _Real:
        return self._apply("fdiv", self, other)

    def __rtruediv__(self, other: float) -> _Real:
        return self._apply("fdiv", other, self)

    def call(self, name: str) -> _Real:
        function = self.builder.module.declare_intrinsic(name, [self.value.type])
        return _Real(self.builder, self.builder.call(function, [self.value]))

    def below(self, limit: float, then: _Real | float, otherwise: _Real | float) -> _Real:
        test = self.builder.fcmp_ordered("<", self.value, self._raw(limit))
        return _Real(self.builder, self.builder.select(test, self._raw(then), self._raw(otherwise)))

    def polynomial(self, coefficients: Sequence[float]) -> _Real:
        total = self * coefficients[-1] + coefficients[-2]
        for coefficient in reversed(coefficients[:-2]):
            total = total * self + coefficient
        return total


def _scalar_function(formula: Callable[[_Real], _Real | tuple[_Real, ...]], outputs: int) -> Any:
    def typer(_context: Any, x: Any) -> Any:
        from numba import types
        from numba.core import cgutils

        if not isinstance(x, types.Float):
            return None

        def generate(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
            result = formula(_Real(builder, args[0]))
            if isinstance(result, _Real):
                return result.value
            return cgutils.pack_array(builder, [part.value for part in result])

        return (x if outputs == 1 else types.UniTuple(x, outputs))(x), generate

    return intrinsic(typer)


def _exp(x: _Real) -> _Real:
    """exp(x) = 2^k·exp(r) with |r| ≤ ln(2)/2. It saturates past ±60 (float32) or ±600."""
    emit, integer, limit = x.builder, ir.IntType(x.bits), _EXP_LIMIT[x.bits]
    x = x.below(-limit, -limit, x.below(limit, x, limit))
    k = (x * (1 / math.log(2))).call("llvm.rint")
    r = x - k * 0.693359375 - k * (math.log(2) - 0.693359375)  # the first part is exact
    whole = emit.fptosi(k.value, ir.IntType(32))
    exponent = emit.add(emit.sext(whole, integer), integer(_EXPONENT_BIAS[x.bits]))
    power = emit.bitcast(emit.shl(exponent, integer(_MANTISSA_BITS[x.bits])), x.value.type)
    series = [1 / math.factorial(n) for n in range(7 if x.bits == 32 else 11)]
    return r.polynomial(series) * _Real(emit, power)


def _log(x: _Real) -> _Real:
    """log(x) = k·ln(2) + 2·artanh((m − 1)/(m + 1)) for x = 2^k·m > 0."""
    emit, integer = x.builder, ir.IntType(x.bits)
    shift = integer(_MANTISSA_BITS[x.bits])
    bits = emit.bitcast(x.value, integer)
    origin = emit.bitcast(ir.Constant(x.value.type, math.sqrt(0.5)), integer)
    k = emit.ashr(emit.sub(bits, origin), shift)
    m = _Real(emit, emit.bitcast(emit.sub(bits, emit.shl(k, shift)), x.value.type))
    s = (m - 1.0) / (m + 1.0)
    series = [2 / (2 * n + 1) for n in range(4 if x.bits == 32 else 8)]
    halvings = _Real(emit, emit.sitofp(emit.trunc(k, ir.IntType(32)), x.value.type))
    return (s * s).polynomial(series) * s + halvings * math.log(2)


def _normal_parts(z: _Real) -> tuple[_Real, _Real]:
    """exp(−z²/2), and Φ(−|z|) divided by it."""
    t = 4.0 / (z.call("llvm.fabs") + 4.0)
    return _exp(z * z * -0.5), (t * 2.0 - 1.0).polynomial(_TAIL[z.bits]) * t


def _normal(z: _Real) -> tuple[_Real, ...]:
    bell, ratio = _normal_parts(z)
    return z.below(0.0, bell * ratio, 1.0 - bell * ratio), bell * _DENSITY_AT_ZERO


def _probit(z: _Real) -> tuple[_Real, ...]:
    bell, ratio = _normal_parts(z)
    mass = z.below(0.0, ratio, 1.0 - bell * ratio)
    slope = z.below(0.0, 1.0, bell) * _DENSITY_AT_ZERO / mass
    return _log(mass) + z.below(0.0, z * z * -0.5, 0.0), slope, slope * (slope + z)


def _rough_probit_slope(z: _Real) -> _Real:
    """Left of the fit's range the slope is nearly straight, and right of it nearly zero."""
    left = z.below(_SLOPE_FROM, _SLOPE_FROM, z)
    root = left.below(_SLOPE_TO, left, _SLOPE_TO).polynomial(_ROOT_OF_SLOPE)
    return (root * root) * (root * root) + (left - z) * 0.97


def _logit(z: _Real) -> tuple[_Real, ...]:
    odds = _exp(0.0 - z.call("llvm.fabs"))
    larger = 1.0 / (odds + 1.0)
    smaller = odds * larger
    return z.below(0.0, z, 0.0) - _log(odds + 1.0), z.below(0.0, larger, smaller), smaller * larger


exp = _scalar_function(_exp, 1)
log = _scalar_function(_log, 1)
normal = _scalar_function(_normal, 2)
"""``Φ(z), φ(z)``."""
probit = _scalar_function(_probit, 3)
"""``log Φ(z)``, its slope and minus its curvature. A part that is not used costs nothing."""
rough_probit_slope = _scalar_function(_rough_probit_slope, 1)
"""The slope of ``log Φ(z)`` to within 0.0005 from −4 up, and 2% below, for a third of the work."""
logit = _scalar_function(_logit, 3)
"""``log(1/(1 + exp(−z)))``, its slope and minus its curvature."""
