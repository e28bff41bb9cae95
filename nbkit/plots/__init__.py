"""Draw density curves and the homework figures, with no display.

This module imports and configures matplotlib before any module of the package uses it.
"""

import os

from nbkit.errors import InputError

# Jupyter sets this variable to its inline backend, which may not be installed. Writing a file
# needs no backend.
os.environ.pop("MPLBACKEND", None)
try:
    import matplotlib
except ImportError as error:
    raise InputError(
        'plots need matplotlib. To install it, run pip install -e ".[plot]" in the nbkit checkout.'
    ) from error

# Figures must not depend on the user's matplotlibrc.
matplotlib.rcdefaults()
# Labels are the user's text, so a $ in one must not start a formula.
matplotlib.rcParams.update({"text.parse_math": False, "figure.constrained_layout.use": True})
