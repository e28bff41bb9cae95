"""Draw Gaussian density curves, from given parameters or from a fitted classifier."""

import math
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patheffects import withStroke

from naive_bayes_math import fitted, gaussian
from nbkit.cases.model import Case
from nbkit.errors import InputError
from nbkit.plots.figure import MAX_CLASSES, format_distinct_labels, format_label, validate_count
from solution import NaiveBayesClassifier, compute_variance_with_tolerance

# The mean and the standard deviation.
Curve = tuple[float, float]

TUTORIAL_COLORS = {(0, 1): "red", (-1, 2): "blue", (1, 0.5): "green", (0.5, 5): "yellow"}
# The ten dark colors of tab20, then the ten light ones.
COLORS = [colormaps["tab20"](index) for index in (*range(0, 20, 2), *range(1, 20, 2))]
MAX_FEATURES = 24
# With more test rows than this, their vertical lines would hide the curves.
MAX_TEST_ROW_LINES = 12


def parse_curve(text: str) -> Curve:
    """Return the mean and standard deviation in `text`, which has the form MEAN,STD.

    Raises:
        InputError: `text` is malformed, or floating point cannot represent its curve.
    """
    try:
        mean, std = map(float, text.split(","))
    except ValueError as error:
        raise InputError(f"{text!r} is not MEAN,STD; expected two numbers, like -1,0.5") from error
    if std <= 0:
        raise InputError(f"{text}: the standard deviation must be greater than 0")
    if not (abs(mean) < 1e150 and 1e-150 < std < 1e150):
        raise InputError(
            f"{text}: both numbers must be finite and below 1e150 in magnitude, and the standard "
            "deviation must be greater than 1e-150"
        )
    if std < 1e-12 * abs(mean):
        raise InputError(f"{text}: the standard deviation must be at least 1e-12 times the mean")
    return mean, std


def build_density_figure(curves: list[Curve]) -> Figure:
    """Return a figure of `curves`, or of the tutorial's four curves if `curves` is empty."""
    validate_count(len(curves), "curves", len(COLORS))
    figure = Figure(figsize=(8, 5))
    axes = figure.subplots()
    x: Any = _compute_x_values(curves) if curves else np.linspace(-5, 5, 100)
    colored_curves: Any = zip(curves, COLORS) if curves else TUTORIAL_COLORS.items()
    for (mean, std), color in colored_curves:
        # Yellow is hard to see on white without an outline.
        effects = [withStroke(linewidth=3, foreground="0.5")] if color == "yellow" else []
        label = f"μ = {mean:.12g}, σ = {std:.12g}"  # noqa: RUF001
        axes.plot(x, gaussian(x, mean, std), color=color, lw=2, label=label, path_effects=effects)
    axes.set(title="Gaussian densities", xlabel="x", ylabel="density", xmargin=0, ylim=(0, None))
    axes.legend()
    return figure


def build_case_figure(case: Case) -> Figure:
    """Return a figure of the classifier fitted to `case`.

    Raises:
        InputError: `case` is invalid, or has too many features or classes.
    """
    case.predict_labels()  # This validates the case, and names its source in the error.
    validate_count(len(case.x_train[0]), "features", MAX_FEATURES)
    model = fitted(case.x_train, case.y_train)
    validate_count(len(model.classes), "classes", MAX_CLASSES)
    return build_model_figure(case, model, [""] * len(case.x_train[0]), model.classes)


def build_model_figure(
    case: Case, model: NaiveBayesClassifier, feature_names: list[str], class_names: list[Any]
) -> Figure:
    """Return a figure of `model` with one panel for each feature and one curve for each class.

    The rows of `case` are drawn as markers. An empty entry of `feature_names` is shown as
    `x[index]`. `class_names` is in the order of `model.classes`.
    """
    y_pred = model.predict(case.x_test)
    titles = format_distinct_labels(name or f"x[{i}]" for i, name in enumerate(feature_names))
    column_count = min(math.ceil(math.sqrt(len(titles))), 4)
    row_count = math.ceil(len(titles) / column_count)
    figure = Figure(figsize=(max(8, 3.6 * column_count), max(4.5, 2.5 * row_count + 0.8)))
    for feature_index, title in enumerate(titles):
        axes = figure.add_subplot(row_count, column_count, feature_index + 1, xlabel=title)
        _draw_feature_panel(axes, case, model, y_pred, feature_index)

    names = format_distinct_labels(class_names)
    handles = [
        Line2D([], [], color=color, lw=2, label=f"class {name}")
        for name, color in zip(names, COLORS)
    ]
    markers = {"|": "training value"} | ({"v": "test row, by prediction"} if y_pred else {})
    handles += [
        Line2D([], [], color="0.3", ls="", marker=marker, label=meaning)
        for marker, meaning in markers.items()
    ]
    legend_column_count = 5 if max(map(len, names)) < 6 else 3
    figure.legend(handles=handles, loc="outside lower center", ncols=legend_column_count)
    figure.suptitle(f"Fitted density of each class: {format_label(case.name)}".removesuffix(": "))
    figure.supylabel("density", fontsize="medium")
    return figure


def _draw_feature_panel(
    axes: Axes, case: Case, model: NaiveBayesClassifier, y_pred: list[Any], feature_index: int
) -> None:
    """Draw one feature's class densities, training values and test values on `axes`.

    `y_pred` holds the predicted label of each test row of `case`, which selects its color.
    """
    class_values = [[row[feature_index] for row in rows] for rows in case.group_by_class()]
    if is_ignored := model.variance[0][feature_index] == 0:
        axes.set_xlabel(f"{axes.get_xlabel()} (constant, so ignored)")
    curves = [
        (means[feature_index], math.sqrt(variances[feature_index] or 1))
        for means, variances in zip(model.mean, model.variance)
    ]
    x: Any = _compute_x_values(curves, np.concatenate(class_values))
    # An outlier would compress the curves horizontally, so it is drawn as an arrow at the edge.
    test_values = np.array([row[feature_index] for row in case.x_test], float)
    test_x = test_values.clip(x[0] - np.ptp(x) / 2, x[-1] + np.ptp(x) / 2)
    markers = np.select([test_values < test_x, test_values > test_x], ["<", ">"], "v")
    x = np.union1d(x, test_x)
    # The peak of a zero variance would compress them vertically, so it does not set the limit.
    varying_curves = [
        curve
        for curve, values in zip(curves, class_values)
        if compute_variance_with_tolerance(values)
    ]
    y_max = 1.2 / math.sqrt(2 * math.pi) / min(std for _, std in varying_curves or curves)
    rug_height = y_max * min(0.05, 0.25 / len(curves))

    for index, (label, values, color) in enumerate(zip(model.classes, class_values, COLORS)):
        if not is_ignored:
            axes.plot(x, gaussian(x, *curves[index]), color=color, lw=2)
        axes.plot(values, [-rug_height * (index + 1)] * len(values), "|", color=color, mew=1.5)
        is_predicted = np.array([prediction == label for prediction in y_pred], bool)
        for marker in np.unique(markers[is_predicted]).tolist():
            marker_x = test_x[is_predicted & (markers == marker)]
            axes.plot(marker_x, [0.95 * y_max] * len(marker_x), marker, color=color)
            if marker == "v" and len(y_pred) <= MAX_TEST_ROW_LINES:
                axes.vlines(marker_x, 0, 0.95 * y_max, [color], ":", lw=1)
    axes.axhline(0, color="0.8", lw=0.8, zorder=0)
    axes.set_yticks(axes.yaxis.get_major_locator().tick_values(0, y_max))
    axes.set_ylim(-rug_height * (len(curves) + 1), y_max)


def _compute_x_values(curves: list[Curve], values: Any = ()) -> Any:
    """Return a sorted array that spans `curves` and `values`, and samples each curve densely."""
    curve_x = np.concatenate([mean + std * np.linspace(-4, 4, 161) for mean, std in curves])
    all_x = np.concatenate([curve_x, values])
    return np.union1d(curve_x, np.linspace(all_x.min(), all_x.max(), 200))
