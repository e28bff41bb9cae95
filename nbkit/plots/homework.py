"""Draw the homework figures: sample images, fitted parameters and confusion matrices."""

import math
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from naive_bayes_math import accuracy
from nbkit.cases.model import Case
from nbkit.files import find_unused_paths
from nbkit.homework.evaluation import Evaluation, group_indices_by_label
from nbkit.plots.densities import MAX_FEATURES, build_model_figure
from nbkit.plots.figure import MAX_CLASSES, format_distinct_labels, save_figure, validate_count
from nbkit.tabular.dataset import Dataset

SAMPLES_PER_CLASS = 5
MIN_IMAGE_SIDE = 3
MAX_RUG_MARKS_PER_CLASS = 500


def write_figures(
    output_directory: Path,
    dataset: Dataset,
    evaluation: Evaluation,
    names_by_label: dict[Any, str],
) -> list[Path]:
    """Write the figures that suit `dataset` as new PNG files, and return their paths.

    Images get samples, means and standard deviations, and a narrow table gets density curves.
    Every table gets confusion matrices.

    Raises:
        InputError: There are more than `MAX_CLASSES` classes, or a write fails.
    """
    validate_count(len(evaluation.labels), "classes", MAX_CLASSES)
    model, figures = evaluation.model, {}
    names = [names_by_label[label] for label in model.classes]
    groups = group_indices_by_label(dataset.labels, evaluation.split.train)
    if _is_image_table(dataset.feature_names):
        samples = [dataset.features[groups[label][:SAMPLES_PER_CLASS]] for label in model.classes]
        figures = {
            "samples": build_samples_figure(samples, names),
            "means": build_pixel_figure("Mean", model.mean, names),
            "deviations": build_pixel_figure(
                "Standard deviation", evaluation.standard_deviations, names
            ),
        }
    elif len(dataset.feature_names) <= MAX_FEATURES:
        # The model was fitted to all training rows; this limits only the marks below the curves.
        rows = [index for group in groups.values() for index in group[:MAX_RUG_MARKS_PER_CLASS]]
        case = Case(dataset.features[rows].tolist(), [dataset.labels[index] for index in rows], [])
        figures["curves"] = build_model_figure(case, model, dataset.feature_names, names)
    all_names = [names_by_label[label] for label in evaluation.labels]
    figures["confusion"] = build_confusion_figure(evaluation.confusion_matrices, all_names)

    paths = find_unused_paths([output_directory / f"{stem}.png" for stem in figures])
    for figure, path in zip(figures.values(), paths):
        save_figure(figure, path)
    return paths


def build_samples_figure(samples: list[np.ndarray], class_names: list[str]) -> Figure:
    """Return a figure with one row of images for each class.

    `samples` has one array for each class, of shape (at most `SAMPLES_PER_CLASS`, pixels).
    """
    side = math.isqrt(samples[0].shape[1])
    stride = side + max(side // 10, 1)
    # One mosaic is much faster to draw than one Axes for each image. NaN is transparent.
    tiles = np.full((len(samples), stride, SAMPLES_PER_CLASS, stride), np.nan)
    for class_index, images in enumerate(samples):
        for sample_index, pixels in enumerate(images):
            tiles[class_index, :side, sample_index, :side] = pixels.reshape(side, side)
    figure = Figure(figsize=(6.5, 0.5 + 1.1 * len(samples)))
    axes = figure.add_subplot(title="Sample images", ylabel="class", xticks=[], frame_on=False)
    axes.imshow(tiles.reshape(len(samples) * stride, -1), cmap="gray", interpolation="nearest")
    row_centers = stride * np.arange(len(samples)) + (side - 1) / 2
    axes.set_yticks(row_centers, format_distinct_labels(class_names))
    axes.tick_params(length=0)
    return figure


def build_pixel_figure(
    statistic_name: str, values: list[list[float]], class_names: list[str]
) -> Figure:
    """Return a figure with one square image for each row of `values`, on one color scale."""
    side = math.isqrt(len(values[0]))
    column_count = min(len(values), 5)
    row_count = math.ceil(len(values) / column_count)
    figure = Figure(figsize=(max(1.7 * column_count + 1, 4.5), 1.9 * row_count + 0.4))
    limits = np.min(values), np.max(values)
    for index, (name, pixels) in enumerate(zip(format_distinct_labels(class_names), values)):
        axes = figure.add_subplot(row_count, column_count, index + 1, xticks=[], yticks=[])
        image = axes.imshow(np.reshape(pixels, (side, side)), cmap="gray", clim=limits)
        axes.set_title(name, fontsize=10 if len(name) < 18 else 7)
    figure.colorbar(image, ax=figure.axes, shrink=0.8)
    figure.suptitle(f"{statistic_name} of each pixel, by class")
    return figure


def build_confusion_figure(matrices: dict[str, list[list[int]]], class_names: list[str]) -> Figure:
    """Return a figure with a heat map for each of the two `matrices`, titled with its key."""
    names = format_distinct_labels(class_names)
    max_name_length = max(map(len, names))
    size = max(4, 1 + 0.55 * len(names)) + 0.06 * max_name_length
    figure = Figure(figsize=(2 * size, size))
    for axes, (part, matrix) in zip(figure.subplots(1, 2), matrices.items()):
        # A fixed aspect ratio would push the title out of the figure.
        axes.imshow(matrix, cmap="Blues", vmin=0, aspect="auto")
        for (y, x), count in np.ndenumerate(matrix):
            color = "white" if count > 0.6 * np.max(matrix) else "black"
            axes.text(x, y, str(count), ha="center", va="center", color=color, in_layout=False)
        axes.set_xticks(range(len(names)), names, rotation=90 if max_name_length > 7 else 0)
        axes.set_yticks(range(len(names)), names)
        axes.set(
            title=f"{part} accuracy: {accuracy(matrix):.2%}",
            xlabel="true class",
            ylabel="predicted class",
        )
    return figure


def _is_image_table(feature_names: list[str]) -> bool:
    """Return whether the features are likely to be the pixels of a square image.

    A few named features, such as nine measurements, are not treated as pixels.
    """
    side = math.isqrt(len(feature_names))
    is_square = side**2 == len(feature_names) and side >= MIN_IMAGE_SIDE
    return is_square and (len(feature_names) > MAX_FEATURES or not any(feature_names))
