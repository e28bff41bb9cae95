"""The `nbkit fashion` command."""

from pathlib import Path

from nbkit.cli.rendering.text import format_command
from nbkit.homework.fashion_mnist import CLASS_NAMES, IMAGES_PATH, LABELS_PATH, write_homework_files


def run(directory: str) -> int:
    """Convert the Fashion-MNIST files in `directory` to the homework's CSV files, and return 0.

    The CSV files are written to the working directory, and the command that evaluates them is
    printed.
    """
    image_count = write_homework_files(Path(directory))
    names = CLASS_NAMES.values()
    arguments = [str(IMAGES_PATH), str(LABELS_PATH), "--class-names", ",".join(names)]
    print(
        f"Wrote {IMAGES_PATH} and {LABELS_PATH}: {image_count:,} images from Fashion-MNIST.",
        "Labels: " + ", ".join(f"{label} {name}" for label, name in enumerate(names, 1)),
        "To train and evaluate the classifier, run:",
        format_command(["nbkit", "homework", *arguments]),
        sep="\n",
    )
    return 0
