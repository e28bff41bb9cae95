"""Gaussian naive Bayes from scratch, using only the `math` module.

The first part is the reference solution: the four steps that the assessment asks for. The second
part is `solution`, which adds input validation and numerical safeguards.
"""

import math

Row = list[float]
Table = list[Row]
Label = int  # or any other hashable type that can be sorted


def mean(values: "Row | tuple[float, ...]") -> float:
    return math.fsum(values) / len(values)


def variance(values: "Row | tuple[float, ...]") -> float:
    mu = mean(values)
    return mean([(x - mu) ** 2 for x in values])


def priors(labels: list[Label]) -> Row:
    return [labels.count(label) / len(labels) for label in sorted(set(labels))]


def log_gaussian(x: float, mu: float, var: float) -> float:
    return -0.5 * math.log(2 * math.pi * var) - (x - mu) ** 2 / (2 * var)


class NaiveBayesClassifier:
    def get_descriptives(self, x_train: Table, y_train: list[Label]) -> tuple[Table, Table]:
        # implement this
        self.classes = sorted(set(y_train))
        self.mean, self.variance = [], []
        for label in self.classes:
            rows = [x for x, y in zip(x_train, y_train) if y == label]
            columns = list(zip(*rows))
            self.mean.append([mean(column) for column in columns])
            # The density divides by the variance, so it must never be 0.
            self.variance.append([max([variance(column), 1e-9]) for column in columns])
        return self.mean, self.variance

    def get_priors(self, y_train: list[Label]) -> Row:
        # implement this
        self.prior = priors(list(y_train))
        return self.prior

    def gaussian_density(self, class_idx: int, x: Row) -> Row:
        # implement this
        means, variances = self.mean[class_idx], self.variance[class_idx]
        return [log_gaussian(value, m, v) for value, m, v in zip(x, means, variances)]

    def get_prediction(self, x: Row) -> Label:
        # implement this
        scores = [math.log(p) + sum(self.gaussian_density(i, x)) for i, p in enumerate(self.prior)]
        return int(self.classes[scores.index(max(scores))])

    def fit(self, x_train: Table, y_train: list[Label]) -> None:
        self.get_descriptives(x_train, y_train)
        self.get_priors(y_train)

    def predict(self, x_test: Table) -> list[Label]:
        return [self.get_prediction(x) for x in x_test]


# The reference solution ends here. An assessment does not need the code below.


def solution(x_train: Table, y_train: list[Label], x_test: Table) -> list[Label]:
    """Fit Gaussian naive Bayes and return the predicted label for each row of `x_test`.

    Each argument may be a list, a tuple, a NumPy array or a pandas object.

    Args:
        x_train: Training features, of shape (row_count, feature_count).
        y_train: Training labels, of shape (row_count,). They must be hashable and sortable.
        x_test: Features to classify, of shape (test_row_count, feature_count).

    Returns:
        A list of test_row_count labels from `y_train`. In a tie, the smallest label is returned.

    Raises:
        ValueError: An argument has the wrong shape or an invalid value, the feature names of
            `x_test` differ from those of `x_train`, or the computation leaves the float range.
    """
    rows, labels, feature_names = validate_training_data(x_train, y_train)
    model = NaiveBayesClassifier()
    fit_model(model, rows, labels)
    test_rows = validate_matrix("x_test", x_test, len(rows[0]), feature_names)
    return [predict_label(model, x) for x in test_rows]


# The lower bound that step 1 applies to every variance.
MIN_VARIANCE = 1e-9
# A zero variance is replaced by this fraction of the feature's variance over all rows.
ZERO_VARIANCE_RATIO = 1e-6
# Values whose range is within this fraction of their magnitude differ only by rounding error.
ROUNDING_REL_TOL = 4e-15
# A float represents every integer up to this one exactly.
MAX_EXACT_INTEGER = 2**53
# Rounding residue has a magnitude in this range, and at most this many significant bits.
MIN_RESIDUE = 1e-30
MAX_RESIDUE = 1e-10
RESIDUE_BITS = 16
# Sums of values below this magnitude cannot overflow.
MAX_MAGNITUDE = 1e300
# Above this variance, 2 * pi * variance can overflow.
MAX_VARIANCE = 1e307
# Values with a smaller range have a variance that underflows, so they would appear constant.
MIN_RANGE = 6e-154
# Below this log density, rounding error in x - mu can exceed the difference between two classes.
TAIL_LOG_DENSITY = -1e9
# Variances within this relative tolerance are equal except for rounding error.
VARIANCE_REL_TOL = 1e-14

_VARIANCE_RANGE_MESSAGE = (
    "x_train has a feature whose variance would leave the float range. Rescale that feature."
)


# Fitting


def fit_model(model: NaiveBayesClassifier, rows: Table, labels: list[Label]) -> None:
    """Run steps 1 and 2 of `model` on validated data, then correct its near-zero variances.

    Raises:
        ValueError: A variance overflows or underflows.
    """
    try:
        model.get_descriptives(rows, labels)
        model.get_priors(labels)
        _recompute_small_variances(model, rows, labels)
    except OverflowError:
        raise ValueError(_VARIANCE_RANGE_MESSAGE) from None
    for variances in model.variance:
        if max(variances) > MAX_VARIANCE:
            raise ValueError(_VARIANCE_RANGE_MESSAGE)


def _recompute_small_variances(
    model: NaiveBayesClassifier, rows: Table, labels: list[Label]
) -> None:
    """Recompute the near-zero entries of `model.variance` without step 1's lower bound.

    That bound is absolute, so it would make predictions depend on the unit of a feature. A variance
    that is really zero becomes the feature's `variance_floor`. A feature that is constant over all
    `rows` gets a variance of 0 in every class, which excludes it from the scores.
    """
    floors: dict[int, float] = {}
    for label, means, variances in zip(model.classes, model.mean, model.variance):
        indices = [j for j, var in enumerate(variances) if _is_near_zero_variance(var, means[j])]
        if not indices:
            continue
        class_rows = [x for x, y in zip(rows, labels) if y == label]
        for j in indices:
            if j not in floors:
                floors[j] = variance_floor([x[j] for x in rows])
            variances[j] = compute_variance_with_tolerance([x[j] for x in class_rows]) or floors[j]
    for j, floor in floors.items():
        if floor == 0:
            for variances in model.variance:
                variances[j] = 0.0


def _is_near_zero_variance(var: float, mu: float) -> bool:
    """Return whether `var` is at step 1's lower bound or within rounding error of the mean `mu`."""
    return var <= MIN_VARIANCE or math.sqrt(var) <= ROUNDING_REL_TOL * abs(mu)


def variance_floor(column: "Row | tuple[float, ...]") -> float:
    """Return the replacement for a zero variance, given the feature's `column` over all rows."""
    return ZERO_VARIANCE_RATIO * compute_variance_with_tolerance(column)


def compute_variance_with_tolerance(values: "Row | tuple[float, ...]") -> float:
    """Return the variance of `values`, or 0 if they differ only by rounding error.

    For example, 0.3 and 0.1 + 0.2 have a variance of 0, and so do 0.0 and 0.1 + 0.2 - 0.3.

    Raises:
        ValueError: The variance underflows.
    """
    low, high = min(values), max(values)
    if low == high or _is_rounding_residue(values, max([-low, high])):
        return 0.0
    if high - low <= ROUNDING_REL_TOL * abs(high):
        # Integers, such as timestamps in microseconds, have no rounding error.
        has_fractions = {value % 1 for value in values} != {0}
        if has_fractions or abs(high) > MAX_EXACT_INTEGER:
            return 0.0
    if high - low < MIN_RANGE:
        raise ValueError(_VARIANCE_RANGE_MESSAGE)
    return variance(values)


def _is_rounding_residue(values: "Row | tuple[float, ...]", max_magnitude: float) -> bool:
    """Return whether `values`, the largest of which has `max_magnitude`, are rounding residue.

    Subtracting nearly equal floats, as in 0.1 + 0.2 - 0.3, leaves a small multiple of a power of
    two. A measurement in a tiny unit, such as 3e-17, uses all the bits of a float instead.
    """
    if not MIN_RESIDUE < max_magnitude < MAX_RESIDUE:
        return False
    _, exponent = math.frexp(max_magnitude)
    resolution = 2.0 ** (exponent - RESIDUE_BITS)
    return {value % resolution for value in values} == {0}


# Prediction


def predict_label(model: NaiveBayesClassifier, x: Row) -> Label:
    """Return the most probable label for the validated row `x`.

    Unlike step 4, this compares nearly tied classes term by term and keeps the label's type.

    Raises:
        ValueError: The score of every class overflows.
    """
    scores = compute_joint_log_likelihood(model, x)
    max_score = max(scores)
    if max_score == -math.inf:
        raise ValueError(
            "x_test has a row so far from every class that its scores leave the float range: "
            f"{x!r:.80}"
        )
    best_index, *tied_indices = [
        i for i, score in enumerate(scores) if math.isclose(score, max_score)
    ]
    for index in tied_indices:
        if compute_score_difference(model, x, index, best_index) > 0:
            best_index = index
    label = model.classes[best_index]
    # item() converts a NumPy scalar to a built-in type.
    return label.item() if hasattr(label, "item") else label


def compute_joint_log_likelihood(model: NaiveBayesClassifier, x: Row) -> Row:
    """Return the score log(P(c) * p(x | c)) of the row `x` for each class c in `model.classes`."""
    return [
        math.log(prior) + sum(compute_log_densities(model, i, x))
        for i, prior in enumerate(model.prior)
    ]


def compute_log_densities(model: NaiveBayesClassifier, class_idx: int, x: Row) -> Row:
    """Return the log density of each feature of the row `x` in the class at index `class_idx`.

    Unlike step 3, this accepts a zero variance and a distance whose square overflows.
    """
    means, variances = model.mean[class_idx], model.variance[class_idx]
    try:
        return list(map(log_gaussian, x, means, variances))
    except (ValueError, OverflowError):  # Raised by log(0) and by the square, respectively.
        return list(map(_compute_stable_log_gaussian, x, means, variances))


def _compute_stable_log_gaussian(x: float, mu: float, var: float) -> float:
    """Return `log_gaussian(x, mu, var)` without raising on overflow, or 0 if `var` is 0."""
    if var == 0:
        return 0.0
    # Dividing before squaring keeps a large distance in range if the variance is also large.
    z_score = (x - mu) / math.sqrt(var)
    return log_gaussian(mu, mu, var) - z_score * z_score / 2


def compute_score_difference(
    model: NaiveBayesClassifier, x: Row, index_a: int, index_b: int
) -> float:
    """Return the score of the row `x` in class `index_a` minus its score in class `index_b`.

    All terms are summed exactly, so a large term that both classes have cancels without absorbing
    the small terms.
    """
    terms = [math.log(model.prior[index_a]), -math.log(model.prior[index_b])]
    log_densities_a = compute_log_densities(model, index_a, x)
    log_densities_b = compute_log_densities(model, index_b, x)
    for j, value in enumerate(x):
        mean_a, mean_b = model.mean[index_a][j], model.mean[index_b][j]
        var_a, var_b = model.variance[index_a][j], model.variance[index_b][j]
        is_in_tail = log_densities_a[j] < TAIL_LOG_DENSITY
        if is_in_tail and math.isclose(var_a, var_b, rel_tol=VARIANCE_REL_TOL):
            # With equal variances the x**2 terms cancel, so the difference is linear in x.
            midpoint = (mean_a + mean_b) / 2
            terms.append((mean_a - mean_b) / var_a * (value - midpoint))
        else:
            terms += [log_densities_a[j], -log_densities_b[j]]
    return math.fsum(terms)


# Input validation. A parameter called `name` identifies the input in error messages.


def validate_training_data(
    x_train: object, y_train: object
) -> tuple[Table, list[Label], list[str]]:
    """Return the rows of `x_train`, the labels of `y_train` and the feature names, as lists.

    The list of feature names is empty unless `x_train` is a DataFrame or its rows are Series.

    Raises:
        ValueError: An argument has the wrong shape or an invalid value.
    """
    rows, labels = convert_to_list("x_train", x_train), convert_to_list("y_train", y_train)
    if not rows:
        raise ValueError("x_train has no rows, but at least 1 is required.")
    feature_count = len(convert_to_list("x_train row 0", rows[0]))
    if feature_count == 0:
        raise ValueError("x_train row 0 has no features, but at least 1 is required.")
    if len(labels) != len(rows):
        raise ValueError(
            f"x_train and y_train must have the same length, got {len(rows)} and {len(labels)}."
        )
    _validate_labels(labels)
    feature_names = _get_axis_names(x_train, "columns") or _get_axis_names(rows[0], "index")
    return validate_matrix("x_train", rows, feature_count, feature_names), labels, feature_names


def _validate_labels(labels: list[Label]) -> None:
    """Raise ValueError unless all `labels` are valid and have a total order."""
    try:
        classes = sorted(set(labels))
        # sorted() also accepts a partial order, such as that of frozensets.
        is_ordered = all([a < b for a, b in zip(classes, classes[1:])])
        if is_ordered and all([_is_valid_label(label) for label in classes]):
            return
    except TypeError:
        pass
    for i, label in enumerate(labels):
        if not _is_valid_label(label):
            raise ValueError(
                f"y_train row {i} is {label!r:.40}, but a label must be hashable and not missing."
            )
    type_names = ", ".join(sorted({type(label).__name__ for label in labels}))
    raise ValueError(f"y_train has labels that cannot be sorted together (types: {type_names}).")


def _is_valid_label(label: object) -> bool:
    """Return whether `label` is hashable and is not None, NaN or pandas' NA."""
    # The comparison is converted to text because pandas' NA == NA is NA, which has no truth value.
    return label is not None and label.__hash__ is not None and str(label == label) == "True"


def validate_matrix(
    name: str, table: object, feature_count: int, feature_names: list[str]
) -> Table:
    """Return `table` as a list of rows, each with `feature_count` finite numbers.

    Raises:
        ValueError: A row is invalid, or the column names conflict with `feature_names`.
    """
    rows = convert_to_list(name, table)
    if feature_names:
        _validate_feature_names(name, _get_axis_names(table, "columns"), feature_names)
    if _is_valid_float_matrix(rows, feature_count):
        return rows
    return [
        validate_row(f"{name} row {i}", row, feature_count, feature_names)
        for i, row in enumerate(rows)
    ]


def _is_valid_float_matrix(rows: Table, feature_count: int) -> bool:
    """Return whether each of `rows` holds `feature_count` finite numbers that need no conversion.

    This fast path checks all values at once, so it cannot report which value is invalid.
    """
    if not set(map(type, rows)) <= {list, tuple} or not set(map(len, rows)) <= {feature_count}:
        return False
    values: Row = []
    for row in rows:
        values += row
    # Summing NumPy scalars of a small type would print an overflow warning.
    if values and hasattr(values[0], "dtype"):
        return False
    try:
        # A NumPy or complex value changes the type of the sum. NaN and infinity fail the bound.
        return type(sum(values, 0.0)) is float and math.hypot(*values) < MAX_MAGNITUDE
    except (TypeError, ValueError, OverflowError):
        return False


def validate_row(name: str, row: object, feature_count: int, feature_names: list[str]) -> Row:
    """Return `row` as a list of `feature_count` finite floats.

    Raises:
        ValueError: `row` has the wrong length or an invalid value, or it is a Series whose index
            conflicts with `feature_names`.
    """
    values = convert_to_list(name, row)
    if len(values) != feature_count:
        raise ValueError(
            f"{name} has length {len(values)}, but expected {feature_count}, "
            "the number of features in x_train row 0."
        )
    if feature_names:
        _validate_feature_names(name, _get_axis_names(row, "index"), feature_names)
    for j, value in enumerate(values):
        reason = _describe_invalid_value(value)
        if reason:
            raise ValueError(f"{name}, column {j} (counting from 0): {value!r:.40} {reason}.")
    return list(map(float, values))


def _describe_invalid_value(value: float) -> "str | None":
    """Return the reason why `value` is not a valid feature value, or None if it is valid."""
    # NumPy would parse text and discard an imaginary part. The kinds are bool, integer and float.
    if hasattr(value, "dtype") and getattr(value.dtype, "kind", "f") not in "biuf":
        return "is not a real number"
    try:
        magnitude = math.fabs(value)
    except OverflowError:
        magnitude = MAX_MAGNITUDE
    except (TypeError, ValueError):
        return "is not a real number"
    if magnitude < MAX_MAGNITUDE:
        return None
    if math.isfinite(magnitude):
        return f"must be below {MAX_MAGNITUDE} in magnitude, or sums may leave the float range"
    return "is not a finite number"


def _get_axis_names(data: object, axis: str) -> list[str]:
    """Return the names on the `axis` ("columns" or "index") of a pandas object, or else []."""
    return list(map(str, getattr(data, axis, []))) if hasattr(data, "to_numpy") else []


def _validate_feature_names(name: str, actual: list[str], expected: list[str]) -> None:
    """Raise ValueError if the feature names `actual` conflict with the training names `expected`.

    pandas numbers unnamed columns from 0. Such numbers conflict only with a reordering of them.
    """
    default_names = list(map(str, range(len(expected))))
    if default_names in (actual, expected) and set(actual) != set(expected):
        return
    # If only the number of names differs, the caller reports the length of the row.
    for j, (actual_name, expected_name) in enumerate(zip(actual, expected)):
        if actual_name != expected_name:
            raise ValueError(
                f"{name} must have the same feature names as x_train, in the same order. "
                f"Column {j} (counting from 0) is {actual_name!r}, but expected {expected_name!r}."
            )


def convert_to_list(name: str, value: object) -> list:  # type: ignore[type-arg]
    """Return `value`, a list, tuple, range, NumPy array or pandas object, as a list.

    A list is returned without being copied.

    Raises:
        ValueError: `value` has any other type.
    """
    if type(value) is list:
        return value
    if hasattr(value, "to_numpy"):
        value = value.to_numpy()
    if hasattr(value, "tolist"):
        value = value.tolist()
    if not isinstance(value, (list, tuple, range)):
        raise ValueError(f"{name} must be a list, tuple or array, got {type(value).__name__}.")
    return list(value)
