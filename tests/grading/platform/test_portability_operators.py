"""The operators for removed, misspelled and outdated uses of math and NumPy."""

import pytest

pytest.importorskip("numpy")

import numpy as np

from nbkit.grading.checks.constraints import find_violations
from nbkit.grading.checks.library_names import get_platform_names
from nbkit.grading.execution.results import capture_exception
from nbkit.grading.repair.operators import portability
from nbkit.grading.repair.operators.context import ExceptionContext
from nbkit.grading.report import ATTEMPT_FILENAME
from nbkit.grading.source.edits import apply_edits, resolve_changes
from nbkit.grading.source.parsed_module import ParsedModule
from tests.support.attempt_builder import build_attempt
from tests.support.corpus import read_attempt

pytestmark = pytest.mark.filterwarnings("ignore::FutureWarning")

NUMPY_IMPORT = "import numpy as np\n"


def list_patched_sources(operator, source):
    """Return `source` after each patch that `operator` proposes for its exception."""
    with pytest.raises((AttributeError, ImportError, NameError, TypeError, ValueError)) as raised:
        exec(compile(source, ATTEMPT_FILENAME, "exec"), {})
    module, exception = ParsedModule(source), capture_exception(raised.value)
    context = ExceptionContext(module, exception, module.find_statement(exception.line))
    patches = operator.propose_patches(context)
    return [apply_edits(source, resolve_changes(module, patch.changes)) for patch in patches]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("a = np.Inf\nb = -np.Inf", "a = np.inf\nb = -np.inf"),
        ("np.NINF ** 2", "(-np.inf) ** 2"),
        ("np.zeros(1, np.float)", "np.zeros(1, float)"),
        ("np.int(1)", "int(1)"),
        ("np.float_(1)", "np.float64(1)"),
        ("np.product([1])", "np.prod([1])"),
        ("np.asfarray([1])", "np.asarray([1], dtype=float)"),
        ("import math\nnp.math.exp(1)", "import math\nmath.exp(1)"),
        ("from numpy import NaN, pi\na = NaN", "from numpy import nan, pi\na = nan"),
        ("from numpy import float\nfloat(1)", "float(1)"),
        ("from numpy import *\na = Inf", "from numpy import *\na = inf"),
    ],
)
def test_replace_removed_name_patches_every_use(before, after):
    patched_sources = list_patched_sources(portability.replace_removed_name, NUMPY_IMPORT + before)
    assert patched_sources == [NUMPY_IMPORT + after]


def test_replace_removed_name_imports_math():
    source = NUMPY_IMPORT + "np.math.pi"
    expected = f"import math\n{NUMPY_IMPORT}math.pi"
    assert list_patched_sources(portability.replace_removed_name, source) == [expected]


def test_replace_removed_name_builtin_is_shadowed():
    source = NUMPY_IMPORT + "float = 1\nnp.float(1)"
    assert list_patched_sources(portability.replace_removed_name, source) == []


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (NUMPY_IMPORT + "np.ln(1)\nnp.ln(2)", NUMPY_IMPORT + "np.log(1)\nnp.log(2)"),
        (NUMPY_IMPORT + "np.linalg.nrom([1])", NUMPY_IMPORT + "np.linalg.norm([1])"),
        ("import math as m\nm.max(1, 2)", "import math as m\nmax(1, 2)"),
        ("from math import fsumm, e\nfsumm([e])", "from math import fsum, e\nfsum([e])"),
        ("from math import sqr\nsqrt(1)", "from math import sqrt\nsqrt(1)"),
    ],
)
def test_replace_unknown_library_name_first_patch(before, after):
    assert list_patched_sources(portability.replace_unknown_library_name, before)[0] == after


@pytest.mark.parametrize(
    ("source", "newer_name"),
    [("import math\nmath.max(1, 2)", "fmax"), (NUMPY_IMPORT + "np.powe(1, 2)", "pow(")],
)
def test_replace_unknown_library_name_suggests_no_newer_name(source, newer_name):
    patched_sources = list_patched_sources(portability.replace_unknown_library_name, source)
    assert patched_sources
    assert not [patched for patched in patched_sources if newer_name in patched]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("int(np.ones(1) + 1)", "int(np.squeeze(np.ones(1) + 1))"),
        ("a = np.ones(2)\na[0] = a[1:]", "a = np.ones(2)\na[0] = np.squeeze(a[1:])"),
        (
            "a = np.ones(1)\nint(a) + int(a)",
            "a = np.ones(1)\nint(np.squeeze(a)) + int(np.squeeze(a))",
        ),
    ],
)
def test_squeeze_one_element_array_last_patch(before, after):
    patched = list_patched_sources(portability.squeeze_one_element_array, NUMPY_IMPORT + before)
    assert patched[-1] == NUMPY_IMPORT + after


def test_sum_generator_with_builtin_keeps_other_sums():
    source = NUMPY_IMPORT + "np.sum(x for x in [1]) + np.sum([1])"
    expected = NUMPY_IMPORT + "sum(x for x in [1]) + np.sum([1])"
    assert list_patched_sources(portability.sum_generator_with_builtin, source) == [expected]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["np_inf", "one_element_array"])
def test_grade_code_for_older_numpy(name, grade, verdict):
    report = grade(read_attempt(f"platform/{name}"))
    assert "older versions of NumPy" in repr(report.findings[0])
    assert verdict(report.patched_source).passed


@pytest.mark.slow
def test_grade_math_max(grade):
    source = read_attempt("platform/math_max")
    assert grade(source).patched_source == source.replace("math.max", "max")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("old", "new"),
    [("np.log(2 *", "math.log(2 *"), ("np.log(2 *", "float(2 *"), ("np.argmax(", "np.array(")],
)
def test_grade_longer_array_as_scalar_does_not_blame_version(old, new, grade):
    report = grade("import math\n" + build_attempt("numpy", old, new))
    assert report.findings
    assert "older version" not in repr(report.findings)


@pytest.mark.slow
def test_replace_removed_name_every_replacement_is_portable():
    removed_names = [name for name in get_platform_names("numpy") if not hasattr(np, name)]
    patched_sources = [
        patched
        for name in sorted(removed_names)
        for patched in list_patched_sources(
            portability.replace_removed_name, f"{NUMPY_IMPORT}np.{name}"
        )
    ]
    assert len(patched_sources) > 20
    for source in patched_sources:
        exec(source, {})
        assert find_violations(source, in_drill=False) == ()
