"""Hypothesis strategies that several test modules share."""

from hypothesis import strategies as st

MAX_FEATURE_COUNT = 4
LABELS = [0, 1, -1, 2]
# Small integers make ties and zero variances common. Multiples of 0.1 add rounding error.
SMALL_INTEGERS = [0.0, 1.0, -1.0, 2.0, -2.0]
TENTHS = sorted((tenths / 10 for tenths in range(-99, 100)), key=abs)

_feature_domains = st.lists(
    st.sampled_from([SMALL_INTEGERS, TENTHS]), min_size=1, max_size=MAX_FEATURE_COUNT
)
# A row is drawn as one byte string, which is several times faster than drawing each value.
_encoded_rows = st.binary(min_size=MAX_FEATURE_COUNT + 1, max_size=MAX_FEATURE_COUNT + 1)
_encoded_training_rows = st.lists(_encoded_rows, min_size=1, max_size=14)
_encoded_test_rows = st.lists(_encoded_rows, min_size=1, max_size=3)


@st.composite
def classification_cases(draw):
    """Draw `(x_train, y_train, x_test)` with 1 to 4 features and labels from -1 to 2."""
    domains = draw(_feature_domains)
    training_rows, test_rows = draw(_encoded_training_rows), draw(_encoded_test_rows)
    x_train = [_decode_row(row, domains) for row in training_rows]
    y_train = [LABELS[row[-1] % len(LABELS)] for row in training_rows]
    return x_train, y_train, [_decode_row(row, domains) for row in test_rows]


def _decode_row(encoded_row, domains):
    """Return one value from each of `domains`, selected by the bytes of `encoded_row`."""
    return [domain[byte % len(domain)] for byte, domain in zip(encoded_row, domains)]
