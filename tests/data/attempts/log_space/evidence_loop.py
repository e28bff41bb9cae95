from math import exp, pi, sqrt


class NaiveBayes:
    def fit(self, rows, labels):
        self.priors, self.stats = {}, {}
        for label in sorted(set(labels)):
            members = [row for row, y in zip(rows, labels) if y == label]
            self.priors[label] = len(members) / len(rows)
            self.stats[label] = []
            for column in zip(*members):
                mean = sum(column) / len(column)
                var = sum((v - mean) ** 2 for v in column) / len(column) + 1e-9
                self.stats[label].append((mean, var))

    def pdf(self, x, mean, var):
        """Return the normal density at x."""
        return exp(-(x - mean) ** 2 / (2 * var)) / sqrt(2 * pi * var)

    def predict_proba(self, row):
        """Return the posterior probability of each class."""
        joint = {}
        evidence = 0
        for label, prior in self.priors.items():
            p = prior
            for x, (mean, var) in zip(row, self.stats[label]):
                p = p * self.pdf(x, mean, var)  # multiply the likelihoods
            joint[label] = p
            evidence += p
        return {label: p / evidence for label, p in joint.items()}

    def predict(self, rows):
        posteriors = [self.predict_proba(row) for row in rows]
        return [max(posterior, key=posterior.get) for posterior in posteriors]
