"""Mutants of the reference formula, evaluated together with NumPy.

The formula has named mutation sites. A mutant chooses one mutation at each site, and a table of
mutants is a structured array whose fields hold the indices of those choices.
"""

import functools
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

import solution
from nbkit.cases.model import Case
from nbkit.grading import mistakes
from nbkit.grading.mistakes import Mistake
from nbkit.grading.oracle.intermediates import Array

MutantTable = NDArray[np.void]
# A table with one row.
Mutant = MutantTable

MAX_MISTAKES_PER_MUTANT = 4
# Marks wrong formulas that are not in the catalog. It is never reported, but without these mutants
# a combination of two listed mistakes would match such a program.
UNLISTED = Mistake("unlisted", steps=(), title="", explanation="", advice="")


class Mutation(NamedTuple):
    """A value at one mutation site. `mistake` is None for the correct value."""

    value: Any
    mistake: Mistake | None = None


# The mutations of each site, with the correct value first.
MUTATIONS = {
    # Step 1. The variance divides by n - ddof, and is stored raised to `stored_power`.
    "ddof": [Mutation(0), Mutation(1, mistakes.N_MINUS_1)],
    "estimator": [
        Mutation("per class and feature"),
        Mutation("transposed", mistakes.TRANSPOSED),
        Mutation("variance of all rows", mistakes.POOLED_VARIANCE),
        Mutation("weighted mean of variances", mistakes.POOLED_VARIANCE),
        Mutation("mean of variances", mistakes.POOLED_VARIANCE),
        Mutation("both flattened", mistakes.AXIS_FORGOTTEN),
        Mutation("flattened variance", mistakes.AXIS_FORGOTTEN),
        Mutation("flattened mean", mistakes.AXIS_FORGOTTEN),
        Mutation("variance about flattened mean", mistakes.AXIS_FORGOTTEN),
    ],
    "stored_power": [
        Mutation(1),
        Mutation(0.5, mistakes.DEVIATION_FOR_VARIANCE),
        Mutation(2, mistakes.VARIANCE_FOR_DEVIATION),
    ],
    # Step 3. With (a, b) = powers, the log density is
    #   -normalizer * log(2 * pi * variance ** a) / 2
    #   + sign * factor * (x - mean) ** 2 * variance ** (b * variance_sign).
    "powers": [
        Mutation((1, 1)),
        Mutation((0.5, 0.5), mistakes.DEVIATION_FOR_VARIANCE),
        Mutation((0.5, 1), mistakes.DEVIATION_FOR_VARIANCE),
        Mutation((1, 0.5), mistakes.DEVIATION_FOR_VARIANCE),
        Mutation((2, 2), mistakes.VARIANCE_FOR_DEVIATION),
        Mutation((1, 2), mistakes.VARIANCE_FOR_DEVIATION),
        Mutation((2, 1), mistakes.HALF_DROPPED),
    ],
    "normalizer": [Mutation(1), Mutation(0, mistakes.NORMALISER_DROPPED), Mutation(-1, UNLISTED)],
    "variance_sign": [Mutation(-1), Mutation(1, mistakes.BRACKETS_DROPPED)],
    "factor": [
        Mutation(0.5),
        Mutation(1, mistakes.TWO_DROPPED),
        Mutation(0.25, mistakes.HALF_TWICE),
    ],
    "sign": [Mutation(-1), Mutation(1, mistakes.SIGN_DROPPED)],
    # Step 4. Each reduction over the features has a default operation with the prior p: in a sum
    # of densities, `* p` is not a second mistake. A mutation at "prior" overrides the default.
    "reduction": [
        Mutation(("sum of logs", "+ log p")),
        Mutation(("sum of densities", "* p"), mistakes.DENSITIES_SUMMED),
        Mutation(("sum of densities", "+ log p"), mistakes.DENSITIES_SUMMED),
        Mutation(("sum of densities", "+ p"), mistakes.DENSITIES_SUMMED),
        Mutation(("product of logs", "* p"), mistakes.LOGS_MULTIPLIED),
        Mutation(("product of logs", "+ log p"), mistakes.LOGS_MULTIPLIED),
        Mutation(("product of logs", "* log p"), mistakes.LOGS_MULTIPLIED),
        Mutation(("product of logs", "+ p"), mistakes.LOGS_MULTIPLIED),
        Mutation(("sum of logs of logs", "+ log p"), mistakes.LOG_TWICE),
    ],
    "prior": [
        Mutation(None),
        Mutation("omitted", mistakes.PRIOR_DROPPED),
        Mutation("+ p", mistakes.PRIOR_NOT_LOGGED),
        Mutation("* p", mistakes.PRIOR_NOT_LOGGED),
        Mutation("- log p", mistakes.PRIOR_DIVIDED),
        Mutation("/ p", mistakes.PRIOR_DIVIDED),
        Mutation("+ 2 log p", UNLISTED),
        Mutation("+ log p / 2", UNLISTED),
        Mutation("+ log p per feature", UNLISTED),
    ],
    # The class with the largest score * direction is predicted.
    "direction": [Mutation(1), Mutation(-1, mistakes.ARGMIN)],
}
STATISTICS_SITES = ("ddof", "estimator", "stored_power")
DENSITY_SITES = ("powers", "normalizer", "variance_sign", "factor", "sign")
PREDICTION_SITES = ("reduction", "prior", "direction")
# In the output, a mutation of "stored_power" is indistinguishable from one of "powers".
OUTPUT_SITES = ("ddof", "estimator", *DENSITY_SITES, *PREDICTION_SITES)

UNMUTATED: Mutant = np.zeros(1, [(site, np.int8) for site in MUTATIONS])

_REDUCTIONS: dict[str, Callable[[Array], Array]] = {
    "sum of logs": lambda logs: logs.sum(axis=-1),
    "sum of densities": lambda logs: np.exp(logs).sum(axis=-1),
    "product of logs": lambda logs: logs.prod(axis=-1),
    "sum of logs of logs": lambda logs: np.log(logs).sum(axis=-1),
}


@functools.cache
def build_mutant_table(sites: tuple[str, ...]) -> MutantTable:
    """Return a table with one row for each combination of mutations at `sites`.

    The unmutated formula is included. Combinations with more than `MAX_MISTAKES_PER_MUTANT` mutated
    sites are omitted.
    """
    table = UNMUTATED
    for site in sites:
        table = table.repeat(len(MUTATIONS[site]))
        table[site] = np.arange(len(table)) % len(MUTATIONS[site])
        table = table[count_mistakes(table) <= MAX_MISTAKES_PER_MUTANT]
    return table


def count_mistakes(table: MutantTable) -> Array:
    """Return the number of mutated sites of each mutant in `table`."""
    return np.sum([table[site] > 0 for site in MUTATIONS], axis=0)


def select_simplest_mutants(table: MutantTable) -> list[Mutant]:
    """Return the mutants in the nonempty `table` that have the fewest mistakes.

    Among these, mutants without an `UNLISTED` mutation are preferred to those with one.
    """
    ranks = 2 * count_mistakes(table) + has_mistake(table, UNLISTED)
    return list(table[ranks == ranks.min()].reshape(-1, 1))


def get_mistakes(mutant: Mutant) -> set[Mistake]:
    """Return the mistakes that the mutations of `mutant` represent."""
    return {mistake for site in MUTATIONS if (mistake := MUTATIONS[site][mutant[site][0]].mistake)}


def has_mistake(table: MutantTable, mistake: Mistake) -> Array:
    """Return, for each mutant in `table`, whether one of its mutations represents `mistake`."""
    masks = [
        table[site] == index
        for site, mutations in MUTATIONS.items()
        for index, mutation in enumerate(mutations)
        if mutation.mistake is mistake
    ]
    return np.logical_or.reduce(masks)


def build_single_mutant(site: str, mistake: Mistake) -> Mutant:
    """Return the mutant whose only mutation is the first one at `site` for `mistake`."""
    table = build_mutant_table((site,))
    return table[has_mistake(table, mistake)][:1]


def merge_mutants(*mutants: Mutant) -> Mutant:
    """Return the mutant with the mutations of all `mutants`, which mutate different sites."""
    indices = tuple(max(mutant[site][0] for mutant in mutants) for site in MUTATIONS)
    return np.array([indices], UNMUTATED.dtype)


def get_site_values(table: MutantTable, site: str) -> Array:
    """Return the value at the numeric `site` of each mutant in `table`."""
    return np.array([mutation.value for mutation in MUTATIONS[site]], float)[table[site]]


def compute_statistics(table: MutantTable, case: Case) -> tuple[Array, Array]:
    """Return the (means, variances) that each mutant in `table` computes from the training rows.

    Both arrays have the shape (mutants, classes, features), and are fitted to `case`. The variances
    are raised to the power that the mutant stores, so they may be standard deviations.
    """
    groups = list(map(np.array, case.group_by_class()))
    means, variances = np.empty((2, len(table), len(groups), len(case.x_train[0])))
    compute_estimates = functools.cache(functools.partial(_compute_estimates, groups))
    for (estimator, ddof), rows in _group_by_sites(table, "estimator", "ddof"):
        means[rows], variances[rows] = compute_estimates(ddof)[estimator]
    return means, variances ** get_site_values(table, "stored_power")[:, None, None]


def compute_log_densities(table: MutantTable, means: Array, variances: Array, x_test: Any) -> Array:
    """Return the log densities of `x_test` under the density formula of each mutant in `table`.

    The result has the shape (mutants, rows, classes, features). `means` and `variances` must
    broadcast to the shape (mutants, classes, features).
    """
    powers, normalizer, variance_sign, factor, sign = (
        get_site_values(table, site).T[..., None, None, None] for site in DENSITY_SITES
    )
    log_variances = np.log(variances)[:, None]
    squared_residuals = (np.array(x_test)[:, None] - means[:, None]) ** 2
    log_normalizer = 0.5 * normalizer * (np.log(2 * np.pi) + powers[0] * log_variances)
    precision = np.exp(powers[1] * variance_sign * log_variances)
    return sign * factor * squared_residuals * precision - log_normalizer


def compute_case_log_densities(table: MutantTable, case: Case) -> Array:
    """Fit each mutant in `table` to `case`, and return its log densities of the test rows.

    The result has the shape (mutants, rows, classes, features).
    """
    # Adjacent mutants that differ only in step 4 share their densities.
    changes = [np.diff(table[site], prepend=-1) for site in STATISTICS_SITES + DENSITY_SITES]
    is_distinct = np.any(changes, axis=0)
    distinct = table[is_distinct]
    logs = compute_log_densities(distinct, *compute_statistics(distinct, case), case.x_test)
    return logs[is_distinct.cumsum() - 1]


def compute_scores(table: MutantTable, case: Case, log_densities: Array) -> Array:
    """Return the class scores of each mutant in `table`, of shape (mutants, rows, classes).

    Each mutant reduces its `log_densities`, of shape (mutants, rows, classes, features), over the
    features and combines the result with the priors of `case`, both by its own formula.
    """
    priors = np.array(solution.priors(case.y_train))
    log_priors = np.log(priors)
    # The factor and the added term of each prior operation.
    operations: dict[str, tuple[Any, Any]] = {
        "* p": (priors, 0),
        "/ p": (1 / priors, 0),
        "* log p": (log_priors, 0),
        "+ log p": (1, log_priors),
        "- log p": (1, -log_priors),
        "+ p": (1, priors),
        "omitted": (1, 0),
        "+ 2 log p": (1, 2 * log_priors),
        "+ log p / 2": (1, log_priors / 2),
        "+ log p per feature": (1, log_densities.shape[-1] * log_priors),
    }
    scores = np.empty(log_densities.shape[:-1])
    for ((reduction, default), override), rows in _group_by_sites(table, "reduction", "prior"):
        factor, term = operations[override or default]
        scores[rows] = factor * _REDUCTIONS[reduction](log_densities[rows]) + term
    return scores


def compute_decision_scores(table: MutantTable, case: Case) -> Array:
    """Return the class scores of each mutant in `table` on the test rows of `case`.

    The shape is (mutants, rows, classes). The scores of a mutant that takes the argmin are negated,
    so that the argmax is always the prediction.
    """
    scores = compute_scores(table, case, compute_case_log_densities(table, case))
    return scores * get_site_values(table, "direction")[:, None, None]


def has_product_score(table: MutantTable) -> Array:
    """Return a mask of the mutants in `table` whose score is a product, not a sum of log terms.

    Such a mutant multiplies or divides by a prior term, or has no prior and sums densities or
    multiplies logs. Omitting a constant scales its scores instead of shifting them.
    """
    is_product = np.zeros(len(table), bool)
    for ((reduction, default), override), rows in _group_by_sites(table, "reduction", "prior"):
        is_linear = reduction in ("sum of densities", "product of logs")
        is_product[rows] = (override or default)[0] in "*/" or (override == "omitted" and is_linear)
    return is_product


def _group_by_sites(
    table: MutantTable, first_site: str, second_site: str
) -> Iterator[tuple[tuple[Any, Any], Array]]:
    """Yield ((value at `first_site`, value at `second_site`), row indices) for the rows of `table`.

    There is one item for each pair of mutations that occurs.
    """
    first, second = MUTATIONS[first_site], MUTATIONS[second_site]
    codes = table[first_site].astype(int) * len(second) + table[second_site]
    for code in np.flatnonzero(np.bincount(codes)).tolist():
        values = first[code // len(second)].value, second[code % len(second)].value
        yield values, np.flatnonzero(codes == code)


def _compute_estimates(groups: list[Array], ddof: int) -> dict[str, tuple[Array, Array]]:
    """Return {estimator name: (means, variances)} for every correct and incorrect estimator.

    `groups` has the training rows of each class, and variances divide by n - `ddof`. Each array
    broadcasts to the shape (classes, features). The transposed variances are NaN unless that shape
    is square.
    """
    means = np.array([rows.mean(axis=0) for rows in groups])
    sizes = np.array([[len(rows)] for rows in groups])
    squares = np.array([((rows - mean) ** 2).sum(axis=0) for rows, mean in zip(groups, means)])
    variances, flat_means = squares / (sizes - ddof), means.mean(axis=1, keepdims=True)
    flat_squares = squares + sizes * (means - flat_means) ** 2
    flat_variances = flat_squares.sum(axis=1, keepdims=True) / (sizes * means.shape[1] - ddof)
    is_square = means.shape == means.T.shape
    return {
        "per class and feature": (means, variances),
        "transposed": (means.T, variances.T) if is_square else (means, variances * np.nan),
        "variance of all rows": (means, np.concatenate(groups).var(axis=0, ddof=ddof)),
        "weighted mean of variances": (means, squares.sum(axis=0) / (sizes - ddof).sum()),
        "mean of variances": (means, variances.mean(axis=0)),
        "both flattened": (flat_means, flat_variances),
        "flattened variance": (means, flat_variances),
        "flattened mean": (flat_means, variances),
        "variance about flattened mean": (flat_means, flat_squares / (sizes - ddof)),
    }
