"""`nbkit fashion`, on small IDX files."""

import gzip
import os
import shlex
from pathlib import Path

import pytest

pytest.importorskip("numpy")

from nbkit.errors import InputError
from nbkit.homework import fashion_mnist

# Class 1 is not part of the homework.
CLASSES = {"train": [8, 1, 0, 3, 4, 6], "t10k": [0, 3, 4, 6, 8]}


@pytest.fixture(autouse=True)
def idx_files(run_cli, monkeypatch):
    """Write images in which every pixel equals the class number."""
    monkeypatch.setattr(fashion_mnist, "IMAGE_COUNTS", {"train": 6, "t10k": 5})
    for prefix, classes in CLASSES.items():
        pixels = b"".join(bytes([value]) * 784 for value in classes)
        Path(f"{prefix}-images-idx3-ubyte.gz").write_bytes(gzip.compress(bytes(16) + pixels))
        Path(f"{prefix}-labels-idx1-ubyte.gz").write_bytes(gzip.compress(bytes(8) + bytes(classes)))


def test_fashion_selects_classes_and_inverts_pixels(run_cli):
    assert run_cli("fashion", ".").exit_code == 0
    assert Path("hw02_labels.csv").read_text().split() == list("5123412345")
    expected = [",".join([str(pixel)] * 784) for pixel in [247, 255, 252, 251, 249, 255]]
    assert Path("hw02_images.csv").read_text().splitlines()[:6] == expected


def test_fashion_prints_homework_command_with_class_names(run_cli):
    command = run_cli("fashion", ".").stdout.splitlines()[-1]
    assert shlex.split(command) == [
        *("nbkit", "homework", "hw02_images.csv", "hw02_labels.csv"),
        *("--class-names", "T-shirt,Dress,Coat,Shirt,Bag"),
    ]


@pytest.mark.parametrize("name", ["hw02_images.csv", "hw02_labels.csv"])
def test_fashion_preserves_existing_file(run_cli_expecting_error, name):
    Path(name).write_text("original")
    assert f"{name} already exists" in run_cli_expecting_error("fashion", ".")
    assert Path(name).read_text() == "original"


def test_fashion_names_missing_file(run_cli_expecting_error):
    os.remove("t10k-labels-idx1-ubyte.gz")
    assert "t10k-labels-idx1-ubyte.gz: No such file" in run_cli_expecting_error("fashion", ".")


@pytest.mark.parametrize(
    "content",
    [b"<html>", gzip.compress(bytes(13)), gzip.compress(bytes(15)), gzip.compress(bytes(14))[:12]],
    ids=["not gzip", "too short", "too long", "truncated"],
)
def test_fashion_rejects_malformed_file(run_cli_expecting_error, content):
    Path("train-labels-idx1-ubyte.gz").write_bytes(content)
    assert "idx1-ubyte.gz: the file is damaged" in run_cli_expecting_error("fashion", ".")
    assert not list(Path().glob("*.csv"))


def test_fashion_removes_images_if_labels_write_fails(run_cli_expecting_error, monkeypatch):
    def write_only_images(path, content):
        if path.name == "hw02_labels.csv":
            raise InputError("No space left on device")
        path.write_bytes(content)

    monkeypatch.setattr(fashion_mnist, "write_file_atomically", write_only_images)
    assert "No space left" in run_cli_expecting_error("fashion", ".")
    assert not list(Path().glob("*.csv"))
