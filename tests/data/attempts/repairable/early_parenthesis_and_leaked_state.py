import math


class NaiveBayesClassifier:
    """
    Usage:
        nb = NaiveBayesClassifier()
        nb.fit(X, y)
        nb.predict(X_new)
    """

    likelihoods = {}
    class_priors = {}

    def fit(self, X, y):
        self._calc_class_priors(y)
        self._calc_likelihoods(X, y)

    def _calc_class_priors(self, y):
        for outcome in set(y):
            self.class_priors[outcome] = y.count(outcome) / len(y)

    def _calc_likelihoods(self, X, y):
        for outcome in set(y):
            rows = [x for x, o in zip(X, y) if o == outcome]
            self.likelihoods[outcome] = []
            for feature in zip(*rows):
                mean = sum(feature) / len(feature)
                variance = sum((f - mean) ** 2 for f in feature) / len(feature)
                self.likelihoods[outcome].append({"mean": mean, "variance": variance + 1e-9})

    def predict(self, X):
        results = []
        for query in X:
            outcome_scores = {}
            for outcome in sorted(self.class_priors):
                score = math.log(self.class_priors[outcome])
                for value, p in zip(query, self.likelihoods[outcome]):
                    coeff = 1 / (math.sqrt(2 * math.pi) * p["variance"])
                    score += math.log(coeff) - (value - p["mean"]) ** 2 / (2 * p["variance"])
                outcome_scores[outcome] = score
            results.append(max(outcome_scores, key=outcome_scores.get))
        return results


def solution(x_train, y_train, x_test):
    nb = NaiveBayesClassifier()
    nb.fit(x_train, y_train)
    return nb.predict(x_test)
