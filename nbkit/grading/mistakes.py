"""The catalog of known mistakes: each one's key and the text that the learner reads.

The order of the entries is the order in which detectors run and mistakes are listed. Detection is
in the `diagnosis` package. Keys are stored in the history, so they never change.
"""

from dataclasses import dataclass

from nbkit.grading.report import Step


@dataclass(frozen=True, eq=False)
class Mistake:
    """A known kind of fault. Its text must be true of code in any style, not only the skeleton."""

    key: str
    # The step in which the mistake is usually made, or every step that its fix changes.
    steps: tuple[Step, ...]
    title: str
    explanation: str
    # How to fix the mistake. It is shown instead of a patch, so it must be complete.
    advice: str
    # Whether this is an edge-case mistake, which leaves the results on nominal inputs correct.
    is_input_dependent: bool = False
    # Whether the mistake shows only on a test row that is far from every class.
    needs_outliers: bool = False


TRANSPOSED = Mistake(
    "transposed",
    steps=(Step.STATISTICS,),
    title="means and variances are transposed",
    explanation="The means and variances are indexed by class first, but they are stored with "
    "one row per feature.",
    advice="Store them with the shape (classes, features): one row per class, one column per "
    "feature.",
)
ALL_ROWS = Mistake(
    "all-rows",
    steps=(Step.STATISTICS,),
    title="statistics computed over all rows instead of per class",
    explanation="Each class needs the mean and variance of its own rows. If all classes have the "
    "same mean, the distance from it cannot separate them.",
    advice="For each class, select the training rows with that label, then compute the mean and "
    "variance of each feature over those rows.",
)
DEVIATION_FOR_VARIANCE = Mistake(
    "deviation-for-variance",
    steps=(Step.STATISTICS,),
    title="standard deviation used instead of variance",
    explanation="The Gaussian density uses the variance, which is the square of the standard "
    "deviation, both in the exponent and under the square root.",
    advice="Use variance = std ** 2 in both terms: "
    "log density = -0.5 * log(2 * pi * variance) - (x - mean) ** 2 / (2 * variance).",
)
VARIANCE_FOR_DEVIATION = Mistake(
    "variance-for-deviation",
    steps=(Step.DENSITY,),
    title="variance used instead of standard deviation",
    explanation="The variance is already a square. The exponent divides (x - mean) ** 2 by the "
    "variance, not by the square of the variance.",
    advice="Do not square the variance: "
    "log density = -0.5 * log(2 * pi * variance) - (x - mean) ** 2 / (2 * variance).",
)
N_MINUS_1 = Mistake(
    "n-minus-1",
    steps=(Step.STATISTICS,),
    title="variance divided by n - 1 instead of n",
    explanation="The problem statement does not specify the divisor, but n is safer. numpy.var "
    "and scikit-learn use n, and n - 1 is zero for a class with one row.",
    advice="Divide the sum of squared differences by n, the number of rows in the class. In "
    "NumPy, use ddof=0, which is the default.",
)
POOLED_VARIANCE = Mistake(
    "pooled-variance",
    steps=(Step.STATISTICS,),
    title="one variance shared by all classes",
    explanation="Each class needs its own variance for each feature. With a shared variance, the "
    "model cannot distinguish a narrow distribution from a wide one.",
    advice="Compute the variances of each class from only the training rows with that label.",
)
AXIS_FORGOTTEN = Mistake(
    "axis-forgotten",
    steps=(Step.STATISTICS,),
    title="mean or variance computed over all features together",
    explanation="Each feature needs its own mean and variance. Without axis=0, or in a loop over "
    "all values, a class gets one number for all of its features.",
    advice="Compute each mean and each variance over one column of the class's rows. In NumPy, "
    "pass axis=0.",
)
EPSILON_TOO_LARGE = Mistake(
    "epsilon-too-large",
    steps=(Step.STATISTICS,),
    title="variance epsilon is too large",
    explanation="The epsilon only has to keep a variance above zero. An epsilon of this size also "
    "distorts small variances that are not zero.",
    advice="Use an epsilon of 1e-9 (the exponent is negative): variance + 1e-9.",
)
PRIOR_NOT_A_SHARE = Mistake(
    "prior-not-a-share",
    steps=(Step.PRIORS,),
    title="priors do not sum to 1",
    explanation="A prior is a probability: the proportion of the training rows that are in the "
    "class. A common factor changes no prediction, but the task asks for the priors themselves.",
    advice="Use prior = rows in the class / all training rows.",
)
EQUAL_PRIORS = Mistake(
    "equal-priors",
    steps=(Step.PRIORS,),
    title="all classes have the same prior",
    explanation="A prior is the proportion of the training rows that are in the class. With equal "
    "priors, a rare class is predicted too often near the decision boundary.",
    advice="Count the rows of each class, and use prior = rows in the class / all training rows.",
)
NORMALISER_DROPPED = Mistake(
    "normaliser-dropped",
    steps=(Step.DENSITY,),
    title="normalizing factor 1 / sqrt(2 * pi * variance) has no effect on the score",
    explanation="The factor depends on the variance of the class, so it does not cancel. If it is "
    "missing, or the same for all classes, a class with a large variance is predicted too often.",
    advice="Divide each density by sqrt(2 * pi * variance). In log space, subtract "
    "0.5 * log(2 * pi * variance).",
)
HALF_DROPPED = Mistake(
    "half-dropped",
    steps=(Step.DENSITY,),
    title="square root (0.5 in log space) missing from the normalizing factor",
    explanation="The normalizing factor is 1 / sqrt(2 * pi * variance), and the log of a square "
    "root is half the log. Without it, a large variance lowers the score too much.",
    advice="Divide each density by sqrt(2 * pi * variance). In log space, subtract "
    "0.5 * log(2 * pi * variance).",
)
TWO_DROPPED = Mistake(
    "two-dropped",
    steps=(Step.DENSITY,),
    title="factor 1/2 missing from the exponent",
    explanation="The exponent is -(x - mean) ** 2 / (2 * variance). Without the 2, the distance "
    "from the mean has twice the correct weight in the score.",
    advice="Divide (x - mean) ** 2 by (2 * variance).",
)
HALF_TWICE = Mistake(
    "half-twice",
    steps=(Step.DENSITY,),
    title="factor 1/2 applied twice in the exponent",
    explanation="The exponent divides by 4 * variance instead of 2 * variance, so the distance "
    "from the mean has half the correct weight in the score.",
    advice="Write either -0.5 * (x - mean) ** 2 / variance or -(x - mean) ** 2 / (2 * variance).",
)
BRACKETS_DROPPED = Mistake(
    "brackets-dropped",
    steps=(Step.DENSITY,),
    title="exponent multiplied by the variance instead of divided by it",
    explanation="The exponent must be divided by the variance. The usual cause is missing "
    "parentheses: a / 2 * variance means (a / 2) * variance.",
    advice="Write -(x - mean) ** 2 / (2 * variance), with parentheses around the divisor.",
)
SIGN_DROPPED = Mistake(
    "sign-dropped",
    steps=(Step.DENSITY,),
    title="squared distance from the mean has the wrong sign",
    explanation="A density decreases with the distance from the mean. With the wrong sign, the "
    "score increases with that distance instead.",
    advice="The exponent is -(x - mean) ** 2 / (2 * variance), with the minus sign outside the "
    "square. In log space, add -0.5 * log(2 * pi * variance) and this exponent to the score.",
)
NO_RETURN = Mistake(
    "no-return",
    steps=(Step.PREDICTION,),
    title="missing return statement",
    explanation="A function that ends without a return statement returns None to its caller.",
    advice="End the function with a return statement for its result. Printing is not enough.",
)
FEATURES_UNCOMBINED = Mistake(
    "features-uncombined",
    steps=(Step.PREDICTION,),
    title="densities of the features are not combined",
    explanation="Naive Bayes treats the features as independent, so the likelihood is the product "
    "of their densities. Each class needs one score, not one score per feature.",
    advice="Sum over the features: score = log(prior) + sum(log densities).",
)
DENSITIES_SUMMED = Mistake(
    "densities-summed",
    steps=(Step.DENSITY, Step.PREDICTION),
    title="densities used where log densities are needed",
    explanation="The score adds one value for each feature, so those values must be log densities. "
    "Plain densities would have to be multiplied, not added.",
    advice="Compute log densities without exp: -0.5 * log(2 * pi * variance) - (x - mean) ** 2 / "
    "(2 * variance). Then use score = log(prior) + sum(log densities).",
)
LOGS_MULTIPLIED = Mistake(
    "logs-multiplied",
    steps=(Step.PREDICTION,),
    title="log densities multiplied instead of added",
    explanation="The log of a product is the sum of the logs. A product of logs is not a "
    "likelihood, and each negative factor reverses its sign.",
    advice="Add the logs: score = log(prior) + sum(log densities).",
)
LOG_TWICE = Mistake(
    "log-twice",
    steps=(Step.PREDICTION,),
    title="log applied to a log density",
    explanation="A log density is usually negative, so its log is NaN or raises an exception.",
    advice="The densities are already logs, so apply log only to the prior: "
    "score = log(prior) + sum(log densities).",
)
PRIOR_DROPPED = Mistake(
    "prior-dropped",
    steps=(Step.PREDICTION,),
    title="prior has no effect on the score",
    explanation="The posterior is proportional to prior * likelihood. Without the prior, a rare "
    "class is predicted too often near the decision boundary.",
    advice="Use prior = rows in the class / all training rows. Multiply the likelihood by it or, "
    "in log space, add log(prior).",
)
PRIOR_NOT_LOGGED = Mistake(
    "prior-not-logged",
    steps=(Step.PREDICTION,),
    title="prior used instead of log prior",
    explanation="log(prior * likelihood) is log(prior) + log(likelihood). A prior that is added "
    "without its log, or multiplied by a log likelihood, has the wrong weight.",
    advice="Use score = log(prior) + sum(log densities).",
)
PRIOR_DIVIDED = Mistake(
    "prior-divided",
    steps=(Step.PREDICTION,),
    title="likelihood divided by the prior instead of multiplied by it",
    explanation="Bayes' theorem multiplies the likelihood by the prior. Dividing by the prior, or "
    "subtracting its log, favors rare classes.",
    advice="Use prior = rows in the class / all training rows. Multiply the likelihood by it or, "
    "in log space, add log(prior).",
)
ARGMIN = Mistake(
    "argmin",
    steps=(Step.PREDICTION,),
    title="least probable class selected (argmin instead of argmax)",
    explanation="The prediction is the class with the largest score. If all log scores are "
    "negative, that is the score closest to zero.",
    advice="Select the class with the largest score, with max, argmax or a > comparison.",
)
BEST_STARTS_AT_ZERO = Mistake(
    "best-starts-at-zero",
    steps=(Step.PREDICTION,),
    title="running maximum initialized too high",
    explanation="Log scores are usually negative. If all of them are below the initial maximum, "
    "such as 0 or -1, the prediction is never updated.",
    advice='Initialize the maximum to float("-inf"), or collect all scores and select the largest.',
)
FIRST_CLASS_ONLY = Mistake(
    "first-class-only",
    steps=(Step.PREDICTION,),
    title="only the first class is scored",
    explanation="A return or break statement ends the loop in its first iteration, before the "
    "other classes are considered.",
    advice="Let the loop over the classes finish, and return the result after it.",
)
STATE_KEPT = Mistake(
    "state-kept",
    steps=(Step.STATISTICS,),
    title="state leaks between calls",
    explanation="Data from one call changes the result of the next. Assessment platforms call "
    "solution many times in one process.",
    advice="Create every list and dict inside the call. Do not accumulate data in a global "
    "variable, a class attribute or a mutable default argument.",
    is_input_dependent=True,
)
LABEL_AS_INDEX = Mistake(
    "label-as-index",
    steps=(Step.STATISTICS,),
    title="labels used as array indices or assumed to be consecutive",
    explanation="The labels are not always 0 to k - 1 or 1 to k. They can have gaps or be "
    "negative, so a label and a class index are not interchangeable.",
    advice="Use classes = sorted(set(y_train)). Select training rows by the label classes[i], "
    "index the statistics by i, and return classes[i].",
    is_input_dependent=True,
)
INDEX_FOR_LABEL = Mistake(
    "index-for-label",
    steps=(Step.PREDICTION,),
    title="class index returned instead of label",
    explanation="The index of a class equals its label only if the labels are 0, 1, 2 and so on.",
    advice="Return classes[index], where classes lists the labels in the order of the scores.",
    is_input_dependent=True,
)
CLASS_ORDER = Mistake(
    "class-order",
    steps=(Step.PRIORS,),
    title="inconsistent class order",
    explanation="A set, a dict and a sorted list can each order the labels differently. One class "
    "then gets the prior or the label of another.",
    advice="Compute classes = sorted(set(y_train)) once, and use that order for the statistics, "
    "the priors and the returned label.",
    is_input_dependent=True,
)
ZERO_VARIANCE = Mistake(
    "zero-variance",
    steps=(Step.DENSITY,),
    title="zero variance is not handled correctly",
    explanation="A feature that is constant within a class has variance 0, as in any class with "
    "one row. Division by 0 and log(0) are undefined, and skipping such a feature would "
    "ignore evidence. The variance needs a small epsilon.",
    advice="Add an epsilon, such as 1e-9, to every variance before any division, sqrt or log, and "
    "include every feature in the score.",
    is_input_dependent=True,
)
ROUNDED_ZERO_VARIANCE = Mistake(
    "rounded-zero-variance",
    steps=(Step.STATISTICS,),
    title="rounding error defeats the check for zero variance",
    explanation="The computed mean of three values of 0.1 is 0.10000000000000002, so their "
    "variance is 2e-34, not 0. The huge density that results dominates the score.",
    advice="Do not compare the variance with 0. Always use variance + 1e-9 or max(variance, 1e-9).",
    is_input_dependent=True,
)
ONE_PASS_VARIANCE = Mistake(
    "one-pass-variance",
    steps=(Step.STATISTICS,),
    title="one-pass variance formula loses precision",
    explanation="For large values, such as timestamps, the mean of the squares and the square of "
    "the mean are almost equal. Their difference is rounding error (catastrophic cancellation).",
    advice="Compute the mean first, then use variance = sum((x - mean) ** 2) / n.",
    is_input_dependent=True,
)
INTEGER_ARRAY = Mistake(
    "integer-array",
    steps=(Step.STATISTICS,),
    title="integer array used for floating-point values",
    explanation="If all features are integers, NumPy creates an integer array. Storing 2.5 in it, "
    "or in an array with its dtype, truncates the value to 2 or raises an exception.",
    advice="Convert the inputs with np.array(values, dtype=float), and create result arrays with "
    "dtype=float.",
    is_input_dependent=True,
)
PRODUCT_UNDERFLOWS = Mistake(
    "product-underflows",
    steps=(Step.DENSITY, Step.PREDICTION),
    title="likelihood underflows to 0 (in exp or in a product of densities)",
    explanation="A float cannot represent a positive number below about 5e-324. For an outlier, "
    "or with many features, the likelihood of every class is smaller and becomes exactly 0.0.",
    advice="Compare scores in log space, without exp: score = log(prior) + the sum over the "
    "features of -0.5 * log(2 * pi * variance) - (x - mean) ** 2 / (2 * variance). If you need "
    "probabilities, use log-sum-exp: subtract the largest score before exp, then normalize.",
    is_input_dependent=True,
    needs_outliers=True,
)
LOG_AFTER_EXP = Mistake(
    "log-after-exp",
    steps=(Step.DENSITY, Step.PREDICTION),
    title="exp underflows to 0 before the log is taken",
    explanation="exp returns exactly 0.0 for an exponent below about -745, as for an outlier. "
    "Neither a later log nor an epsilon can recover the value.",
    advice="Compute the log density directly, without exp: -0.5 * log(2 * pi * variance) - "
    "(x - mean) ** 2 / (2 * variance). Add these values to log(prior) without another log.",
    is_input_dependent=True,
    needs_outliers=True,
)

# Every mistake above, by key, in order of definition.
MISTAKES = {value.key: value for value in globals().values() if isinstance(value, Mistake)}
