"""The limits and cost adjustments of the patch search."""

from dataclasses import dataclass


@dataclass
class SearchConfig:
    """The tunable values of the search.

    The search is bounded by a count of work, not by time, so that it gives the same report on
    every machine. One unit is one trace event or one character of source. Evaluating a candidate
    for a typical attempt takes about 4,000 units.
    """

    max_total_work: int = 4_000_000
    max_work_per_fault: int = 3_000_000
    # Each fault gets this much even after the total is spent. Common edge cases need no more.
    min_work_per_fault: int = 150_000
    # The fixed work of evaluating one candidate, and of one round of localization.
    work_per_candidate: int = 1200
    work_per_round: int = 25_000
    # Vectorized code makes few trace events, so its work is counted in numbers checked.
    numbers_per_work_unit: int = 4

    # The fraction of a fault's work that goes to single patches. The rest goes to pairs.
    single_patch_fraction: float = 0.8
    # How many partial improvements are extended with a second patch.
    beam_width: int = 3
    max_candidates_after_accept: int = 90
    max_patch_count: int = 12
    max_candidates_per_error: int = 40
    # How many further syntax errors are repaired in order to run a candidate for the first.
    max_syntax_lookahead: int = 4
    # Running a detector costs as much as ten candidates.
    max_detector_checks: int = 5

    # Location costs, added to the cost of a patch. A fault is more often above the line where it
    # first shows than below it.
    cost_per_line_above: float = 0.3
    cost_per_line_below: float = 0.6
    direct_dependency_cost: float = 0.4
    max_distance_cost: float = 2.5
    other_step_cost: float = 2.5
    # The patch is in the statement of the first anomalous value, but not in that expression.
    sibling_expression_cost: float = 0.7


SEARCH_CONFIG = SearchConfig()
