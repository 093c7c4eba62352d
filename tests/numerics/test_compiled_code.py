"""The compiled kernels themselves: their hot loops are vector loops, and they compile for ARM."""

import re
import sys

import llvmlite.binding as llvm
import numpy as np
import polars as pl
import pytest

import hustings
from hustings.numerics import regression, seats
from hustings.numerics.jit import Deferred
from hustings.scaling.followers import likelihood as follows
from hustings.scaling.irt import likelihood, updates
from hustings.scaling.nominate import kernels
from hustings.scaling.oc import cuts, line, plane
from hustings.simulate import citizens
from hustings.simulate.rollcalls import legislature

# Each kernel, and an operation of its hot loop as LLVM writes it for a vector.
HOT_LOOPS = [
    (kernels.fill_index, r"@llvm\.rint\.v\d+f32"),
    (kernels.member_derivatives, r"@llvm\.rint\.v\d+f32"),
    (kernels.vote_derivatives, r"@llvm\.rint\.v\d+f32"),
    (kernels.fit_outcomes, r"@llvm\.rint\.v\d+f32"),
    (regression._derivatives, r"@llvm\.rint\.v\d+f64"),
    (updates._expand, r"@llvm\.sqrt\.v\d+f32"),
    (updates._line_step, r"@llvm\.sqrt\.v\d+f32"),
    (likelihood.binary_log_likelihood, r"<\d+ x float> .*float 0x3FEF0A3D80000000"),  # 0.97
    (likelihood.ordered_derivatives, r"@llvm\.rint\.v\d+f64"),
    (follows._fill, r"@llvm\.rint\.v\d+f64"),
    (seats.race_chances, r"@llvm\.rint\.v\d+f64"),
    (seats._seat_counts, r"fcmp [a-z ]+<\d+ x double>"),
    (cuts._search, r"@llvm\.smin\.v\d+i32"),
    (line._extend, r"@llvm\.smin\.v\d+i32"),
    (plane._move, r"fptosi <\d+ x double>"),
]


@pytest.fixture(scope="module", autouse=True)
def _compiled():
    votes = legislature(20, 40, dims=2).votes
    for method in (hustings.wnominate, hustings.dwnominate, hustings.oc):
        method(votes, dims=2)
    hustings.irt(votes, draws=20, max_draws=20, chains=2)
    hustings.followers(citizens.follows(12, 200).rows)
    hustings.load_forecast(pl.DataFrame({"district": ["A", "B"], "dem_share": [0.45, 0.55]}))
    line._extend(np.zeros((1, 2, 2, 1), np.int32), np.zeros((1, 1), np.int16), 0, 0)
    regression.row_derivatives(votes.votes, np.ones((1, 40)), np.zeros((20, 1)))


def optimised(kernel):
    """The code of each compiled form. ``inspect_llvm`` cannot see what came from the cache."""
    forms = getattr(kernel.compiled, "overloads", {})  # an intrinsic has none of its own
    return [str(form.library._get_module_for_linking()) for form in forms.values()]


@pytest.mark.parametrize(
    ("kernel", "operation"), HOT_LOOPS, ids=lambda x: getattr(x, "__name__", "")
)
def test_the_hot_loop_is_a_vector_loop(kernel, operation):
    assert any(re.search(operation, code) for code in optimised(kernel))


def test_every_kernel_in_use_compiles_for_arm():
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    arm = llvm.Target.from_triple("aarch64-unknown-linux-gnu").create_target_machine(opt=0)
    modules = [module for name, module in sys.modules.items() if name.startswith("hustings.")]
    found = {x for module in modules for x in vars(module).values() if isinstance(x, Deferred)}
    codes = [code for kernel in found for code in optimised(kernel)[:1]]
    assert len(codes) >= len(HOT_LOOPS)
    for code in codes:
        # Emitting x86 code has rewritten Numba's own reference counting, which is not under test.
        code = re.sub(r"(tail )?call i8 @llvm.x86.atomic.*", "add i8 0, 0", code)
        assert not re.search(r"call .*(@llvm.x86| asm )", code)
        module = llvm.parse_assembly(re.sub(r'"(target|tune)-\w+"="[^"]*"', "", code))
        module.triple, module.data_layout = arm.triple, str(arm.target_data)
        assert arm.emit_object(module)
