"""Build the homework's CSV files from Fashion-MNIST (Xiao, Rasul and Vollgraf, Zalando)."""

import gzip
import math
import zlib
from pathlib import Path

import numpy as np

from nbkit.errors import InputError
from nbkit.files import write_file_atomically

# The Fashion-MNIST classes that become the labels 1 to 5.
CLASS_NAMES = {0: "T-shirt", 3: "Dress", 4: "Coat", 6: "Shirt", 8: "Bag"}
IMAGE_COUNTS = {"train": 60_000, "t10k": 10_000}
IMAGES_PATH, LABELS_PATH = Path("hw02_images.csv"), Path("hw02_labels.csv")


def write_homework_files(source_directory: Path) -> int:
    """Write both CSV files to the working directory, and return their number of rows.

    Raises:
        InputError: An output file exists, or a `.gz` file in `source_directory` is malformed.
    """
    for path in (IMAGES_PATH, LABELS_PATH):
        if path.exists():
            raise InputError(f"{path} already exists and was not changed. Move or delete it first.")
    images = _read_idx_files(source_directory, "images-idx3", (28, 28))
    classes = _read_idx_files(source_directory, "labels-idx1", ())
    is_selected = np.isin(classes, list(CLASS_NAMES))
    pixels = 255 - images[is_selected].reshape(-1, 28 * 28)
    labels = np.searchsorted(list(CLASS_NAMES), classes[is_selected]) + 1

    # A lookup table is much faster than np.savetxt. It pads each field to 4 bytes with NUL.
    fields = np.array([f"{value}," for value in range(256)], "S4")[pixels]
    fields[:, -1] = np.char.replace(fields[:, -1], b",", b"\n")
    write_file_atomically(IMAGES_PATH, fields.tobytes().replace(b"\0", b""))
    try:
        write_file_atomically(LABELS_PATH, "".join(f"{label}\n" for label in labels).encode())
    except BaseException:
        # The images file alone would make the next run fail with "already exists".
        IMAGES_PATH.unlink()
        raise
    return len(pixels)


def _read_idx_files(directory: Path, stem: str, item_shape: tuple[int, ...]) -> np.ndarray:
    """Return the training items, then the test items, of the two IDX files named with `stem`."""
    arrays = []
    for prefix, image_count in IMAGE_COUNTS.items():
        path, shape = directory / f"{prefix}-{stem}-ubyte.gz", (image_count, *item_shape)
        header_size = 4 + 4 * len(shape)
        try:
            with gzip.open(path) as file:
                # The extra byte makes reshape reject a file that is too long.
                content = file.read(header_size + math.prod(shape) + 1)
            arrays.append(np.frombuffer(content, np.uint8, offset=header_size).reshape(shape))
        except (gzip.BadGzipFile, EOFError, zlib.error, ValueError) as error:
            raise InputError(
                f"{path}: the file is damaged or incomplete; expected the gzip-compressed "
                f"Fashion-MNIST file with {image_count:,} items"
            ) from error
    return np.concatenate(arrays)
