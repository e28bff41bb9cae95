"""Generate attempts that contain any combination of known mistakes.

`variant` is "plain" or "numpy". `structure` is "skeleton" (checked step by step), "function"
(a free-form `solution`) or "class" (only a class with `fit` and `predict`).
"""

import itertools
import random
import textwrap

from tests.support.attempt_builder import convert_to_free_form, fill_skeleton

VARIANTS = ["plain", "numpy"]
STRUCTURES = ["skeleton", "function", "class"]

# The mistakes in one group rewrite the same expression, or one of them masks another.
MUTUALLY_EXCLUSIVE_KEYS = [
    {"deviation-for-variance", "variance-for-deviation"},
    {"pooled-variance", "axis-forgotten"},
    {"two-dropped", "half-twice"},
    {"prior-dropped", "prior-not-logged", "prior-divided"},
    {"prior-dropped", "class-order"},
    {"label-as-index", "index-for-label"},
    {"densities-summed", "logs-multiplied", "product-underflows", "log-after-exp"},
    {"prior-not-logged", "densities-summed", "logs-multiplied", "product-underflows"},
]
INDEPENDENT_KEYS = {
    "argmin",
    "brackets-dropped",
    "n-minus-1",
    "normaliser-dropped",
    "sign-dropped",
    "zero-variance",
}
MISTAKE_KEYS = sorted(INDEPENDENT_KEYS.union(*MUTUALLY_EXCLUSIVE_KEYS))

# In each of these combinations, at least one mistake has no effect that the grader can observe.
UNOBSERVABLE_IN_ANY_STRUCTURE = [{"normaliser-dropped", "brackets-dropped", "zero-variance"}]
UNOBSERVABLE_IN_PREDICTIONS = [
    # Only the exponent remains, so scaling it changes no prediction.
    {"normaliser-dropped", "prior-dropped", "two-dropped"},
    {"normaliser-dropped", "prior-dropped", "half-twice"},
    # With a pooled variance, the normalizer is the same for every class.
    {"pooled-variance", "normaliser-dropped"},
    {"pooled-variance", "prior-dropped", "two-dropped"},
    {"pooled-variance", "prior-dropped", "half-twice"},
    {"pooled-variance", "prior-dropped", "n-minus-1"},
    # The two sign errors cancel.
    {"sign-dropped", "argmin", "normaliser-dropped"},
]


def sample_mistake_combinations(count, seed):
    """Return `count` random (mistake_keys, variant, structure) tuples for `generate_attempt`.

    The first half have two mistakes each, and the second half have two or three.
    """
    key_sets = [set(keys) for size in (2, 3) for keys in itertools.combinations(MISTAKE_KEYS, size)]
    combinations = [
        (sorted(keys), variant, structure)
        for keys, variant, structure in itertools.product(key_sets, VARIANTS, STRUCTURES)
        if _is_valid_combination(keys, structure)
    ]
    pairs = [combination for combination in combinations if len(combination[0]) == 2]
    rng = random.Random(seed)
    return rng.sample(pairs, count // 2) + rng.sample(combinations, count // 2)


def generate_attempt(mistake_keys, variant, structure):
    """Return the source of an attempt that contains exactly the mistakes in `mistake_keys`."""
    keys, numpy = set(mistake_keys), variant == "numpy"
    assert keys <= set(MISTAKE_KEYS), f"Expected keys from {MISTAKE_KEYS}, got {mistake_keys}."
    bodies = [
        _generate_statistics_step(keys, numpy),
        _generate_priors_step(keys),
        _generate_density_step(keys, numpy),
        _generate_prediction_step(keys, numpy),
    ]
    source = fill_skeleton(map(textwrap.dedent, bodies), numpy=numpy)
    if structure == "skeleton":
        return source
    source = convert_to_free_form(source)
    return source[: source.index("def solution")] if structure == "class" else source


def _is_valid_combination(keys, structure):
    """Return whether the mistakes `keys` are compatible and all observable in `structure`."""
    if any(len(keys & group) > 1 for group in MUTUALLY_EXCLUSIVE_KEYS):
        return False
    unobservable = UNOBSERVABLE_IN_ANY_STRUCTURE
    if structure != "skeleton":
        unobservable = unobservable + UNOBSERVABLE_IN_PREDICTIONS
    return not any(combination <= keys for combination in unobservable)


def _select_code(keys, correct_code, **code_by_mistake):
    """Return the first entry of `code_by_mistake` whose mistake is in `keys`, or `correct_code`.

    Each keyword is a mistake key with underscores instead of hyphens.
    """
    for keyword, code in code_by_mistake.items():
        if keyword.replace("_", "-") in keys:
            return code
    return correct_code


def _generate_statistics_step(keys, numpy):
    ddof = _select_code(keys, "0", n_minus_1="1")
    power = _select_code(keys, "", deviation_for_variance=" ** 0.5")
    epsilon = _select_code(keys, " + 1e-9", zero_variance="")
    classes = _select_code(keys, "sorted(set(y_train))", label_as_index="range(len(set(y_train)))")
    sample = _select_code(keys, "rows", pooled_variance="x_train")
    if numpy:
        axis = _select_code(keys, "0", axis_forgotten="None")
        return f"""
            self.classes, self.mean, self.variance = list({classes}), [], []
            for c in self.classes:
                rows = x_train[y_train == c]
                self.mean.append(rows.mean({axis}))
                self.variance.append({sample}.var({axis}, ddof={ddof}){power}{epsilon})
        """
    values = _select_code(
        keys, "[r[j] for r in rows]", axis_forgotten="[v for r in rows for v in r]"
    )
    return f"""
        def average(rows, j):
            values = {values}
            return sum(values) / len(values)

        def spread(rows, j):
            values, m = {values}, average(rows, j)
            return sum((v - m) ** 2 for v in values) / (len(values) - {ddof})

        self.classes, self.mean, self.variance = list({classes}), [], []
        features = range(len(x_train[0]))
        for c in self.classes:
            rows = [row for row, y in zip(x_train, y_train) if y == c]
            self.mean.append([average(rows, j) for j in features])
            self.variance.append([spread({sample}, j){power}{epsilon} for j in features])
    """


def _generate_priors_step(keys):
    classes = _select_code(keys, "self.classes", class_order="dict.fromkeys(y_train)")
    return f"self.prior = [list(y_train).count(c) / len(y_train) for c in {classes}]"


def _generate_density_step(keys, numpy):
    module = "np" if numpy else "math"
    variance = _select_code(keys, "v", variance_for_deviation="v ** 2")
    factor = _select_code(keys, "2", two_dropped="1", half_twice="4")
    divisor = _select_code(
        keys, f"({factor} * {variance})", brackets_dropped=f"{factor} * {variance}"
    )
    sign = _select_code(keys, "-", sign_dropped="")
    exponent = f"{sign}(value - m) ** 2 / {divisor}"
    normalizer = _select_code(
        keys, f"{module}.sqrt(2 * {module}.pi * {variance})", normaliser_dropped="1"
    )
    if keys & {"densities-summed", "product-underflows", "log-after-exp"}:
        result = f"{module}.exp({exponent}) / {normalizer}"
    else:
        result = f"{exponent} - {module}.log({normalizer})"
    if numpy:
        return f"""
            value, m, v = x, self.mean[class_idx], self.variance[class_idx]
            return {result}
        """
    return f"""
        columns = zip(x, self.mean[class_idx], self.variance[class_idx])
        return [{result} for value, m, v in columns]
    """


def _generate_prediction_step(keys, numpy):
    module = "np" if numpy else "math"
    if keys & {"densities-summed", "product-underflows", "logs-multiplied"}:
        likelihood = _select_code(keys, f"{module}.prod(d)", densities_summed="sum(d)")
        prior_term = _select_code(keys, " * p", prior_dropped="", prior_divided=" / p")
    else:
        likelihood = _select_code(keys, "sum(d)", log_after_exp=f"sum(map({module}.log, d))")
        prior_term = _select_code(
            keys,
            f" + {module}.log(p)",
            prior_dropped="",
            prior_divided=f" - {module}.log(p)",
            prior_not_logged=" + p",
        )
    extremum = _select_code(keys, "max", argmin="min")
    index = f"np.arg{extremum}(scores)" if numpy else f"scores.index({extremum}(scores))"
    label = _select_code(keys, f"self.classes[{index}]", index_for_label=index)
    return f"""
        scores = []
        for i, p in enumerate(self.prior):
            d = self.gaussian_density(i, x)
            scores.append({likelihood}{prior_term})
        return int({label})
    """
