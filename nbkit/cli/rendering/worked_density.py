"""Render the calculation of one Gaussian density for `nbkit solve --explain`.

Each line is computed from the values as printed, so that a calculator gives the same digits.
"""

import math
import sys
from decimal import Decimal

from nbkit.cli.rendering.text import LINE_WIDTH

SIGNIFICANT_DIGITS = 9
MAX_FLOAT_DIGITS = 17
_INDENT = " " * 4


def render_worked_density(x: float, mean: float, variance: float) -> list[str]:
    """Return the equations that compute the Gaussian log density at `x`, and then the density.

    `variance` must be positive. If the density underflows, the last line says so instead.
    """
    x_text, mean_text = repr(x), _format_mean(mean, x)
    variance_text = _format_value(variance)
    residual = _format_value(float(Decimal(x_text) - Decimal(mean_text)))
    first_term = _format_value(-math.log(2 * math.pi * float(variance_text)) / 2)
    # Dividing before squaring keeps a huge residual within the float range.
    z_score = float(residual) / math.sqrt(float(variance_text))
    second_term = _format_value(z_score / 2 * z_score)
    log_density = _format_value(float(first_term) - float(second_term))
    density = math.exp(float(log_density))

    lines = [
        _format_equation("x", x_text),
        _format_equation("mean", mean_text),
        _format_equation("variance", variance_text),
        _format_equation("x - mean", f"{x_text} - {_format_operand(mean_text)}", residual),
        _format_equation("first term", f"-log(2 * pi * {variance_text}) / 2", first_term),
        _format_equation(
            "second term", f"{_format_operand(residual)}^2 / (2 * {variance_text})", second_term
        ),
        _format_equation("log density", f"{first_term} - {second_term}", log_density),
    ]
    if density < sys.float_info.min:
        return [*lines, f"{_INDENT}The density is too small for a float, so its logarithm is used."]
    return [*lines, _format_equation("density", f"exp({log_density})", _format_value(density))]


def _format_equation(name: str, *expressions: str) -> str:
    """Return `name = expression = ...`, with one expression per line if it is too wide."""
    prefix = f"{_INDENT}{name:11} = "
    line = prefix + " = ".join(expressions)
    if len(line) <= LINE_WIDTH:
        return line
    return prefix + f"\n{_INDENT}{'':11} = ".join(expressions)


def _format_mean(mean: float, x: float) -> str:
    """Return `mean` with enough digits to preserve the significant digits of `x - mean`."""
    for digit_count in range(SIGNIFICANT_DIGITS, MAX_FLOAT_DIGITS):
        rounded_mean = float(f"{mean:.{digit_count}g}")
        if abs(rounded_mean - mean) <= abs(x - mean) * 10 ** (1 - SIGNIFICANT_DIGITS):
            return repr(rounded_mean)
    return repr(mean)


def _format_value(value: float) -> str:
    """Return `value` rounded to `SIGNIFICANT_DIGITS`."""
    return f"{value:.{SIGNIFICANT_DIGITS}g}"


def _format_operand(number: str) -> str:
    """Return `number`, in parentheses if its sign or exponent could be read as an operator."""
    return f"({number})" if number.startswith("-") or "e" in number else number
