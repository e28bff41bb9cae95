"""Every accepted epsilon, and the tolerances derived from it."""

import math

# The largest epsilon that an attempt may add to a variance, to a standard deviation, as a fraction
# of the largest variance over all rows, and to a prior or a density.
MAX_VARIANCE_EPSILON = 1e-3
MAX_STD_EPSILON = 1e-4
MAX_RELATIVE_EPSILON = 2e-6
MAX_PROBABILITY_EPSILON = 2e-6
# The lower bound of a variance in a log density, which is undefined at 0.
MIN_POSITIVE_VARIANCE = 1e-300
# A variance below this is zero up to rounding error.
ZERO_VARIANCE_TOL = 1e-24

# The margin in log probability by which a class must win under the least favorable epsilon, and
# the rounding error of a score as a fraction of its magnitude.
SCORE_MARGIN = 1e-3
SCORE_REL_TOL = 1e-9
# Correct solutions handle a zero variance in very different ways, so it needs a larger margin.
ZERO_VARIANCE_MARGIN = 6.0

# The rounding error of a step's output: absolute, and as a fraction of its magnitude.
OUTPUT_ABS_TOL = 1e-9
OUTPUT_REL_TOL = 1e-6
# The error of a mean, as a fraction of the standard deviation.
MEAN_STD_TOL = 1e-6
# Log priors may exceed 0, and their exponentials may sum to other than 1, by these amounts.
MAX_LOG_PRIOR = 1e-5
LOG_PRIOR_SUM_TOL = 1e-3
# Relative tolerance for intermediate values. On the localization case, the largest accepted
# epsilon changes a value by less.
INTERMEDIATE_REL_TOL = 1e-5

# exp underflows below about -745. A row with a lower log-likelihood than this is an outlier.
OUTLIER_LOG_LIKELIHOOD = -600
# exp overflows above this.
MAX_EXP_ARGUMENT = 709
# A log density below this may overflow to minus infinity in a correct solution.
MIN_FINITE_LOG_DENSITY = -1e200
# The square of a larger mean or variance could overflow in the oracle.
MAX_PARAMETER_MAGNITUDE = 1e100

LOG_ROOT_TWO_PI = 0.5 * math.log(2 * math.pi)
# 3.14 and 22 / 7 are both within this of pi.
ROUNDED_PI_TOL = 0.002
# The shift in every log density that results from writing pi as 3.14.
ROUNDED_PI_LOG_TOL = 0.5 * math.log(math.pi / 3.14)
