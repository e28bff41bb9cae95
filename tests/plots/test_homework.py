"""The orientation of the homework figures."""

import pytest

pytest.importorskip("matplotlib")

import numpy as np

from nbkit.plots.homework import build_confusion_figure, build_pixel_figure, build_samples_figure


def test_build_samples_figure_has_one_row_per_class():
    samples = [np.arange(8).reshape(2, 4), np.arange(8, 12).reshape(1, 4)]
    mosaic = build_samples_figure(samples, ["a", "b"]).axes[0].images[0].get_array()
    assert mosaic[:2, :2].tolist() == [[0, 1], [2, 3]]
    assert mosaic[:2, 3:5].tolist() == [[4, 5], [6, 7]]
    assert mosaic[3:5, :2].tolist() == [[8, 9], [10, 11]]


def test_build_pixel_figure_shares_color_scale():
    axes = build_pixel_figure("Mean", [[0, 1, 2, 3], [4, 5, 6, 7]], ["a", "b"]).axes[1]
    assert axes.get_title() == "b"
    assert axes.images[0].get_array().tolist() == [[4, 5], [6, 7]]
    assert axes.images[0].get_clim() == (0, 7)


def test_build_confusion_figure_has_predictions_as_rows():
    axes = build_confusion_figure({"Test": [[5, 4], [0, 1]]}, ["a", "b"]).axes[0]
    assert axes.get_title() == "Test accuracy: 60.00%"
    assert axes.get_ylabel() == "predicted class"
    assert {text.get_text(): text.get_position() for text in axes.texts}["4"] == (1, 0)
