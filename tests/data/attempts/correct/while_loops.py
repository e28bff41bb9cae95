import math


class NaiveBayesClassifier:
    def get_descriptives(self, x_train, y_train):
        """Step 1: set self.classes (sorted), self.mean and self.variance (class by feature)."""
        # implement this
        self.classes = sorted(set(y_train))
        self.mean, self.variance = [], []
        for c in self.classes:
            members = [x_train[i] for i in range(len(y_train)) if y_train[i] == c]
            size = len(members)
            sums = [0.0] * len(x_train[0])
            for member in members:
                j = 0
                while j < len(member):
                    sums[j] += member[j]
                    j += 1
            centre = [s / size for s in sums]
            squares = [0.0] * len(centre)
            for member in members:
                for j, value in enumerate(member):
                    squares[j] += pow(value - centre[j], 2)
            self.mean.append(centre)
            self.variance.append([max(s / size, 1e-9) for s in squares])
        return self.mean, self.variance

    def get_priors(self, y_train):
        """Step 2: set self.prior, one value per class."""
        # implement this
        tally = {}
        for y in y_train:
            tally[y] = tally.get(y, 0) + 1
        self.prior = [tally[c] / len(y_train) for c in self.classes]
        return self.prior

    def gaussian_density(self, class_idx, x):
        """Step 3: return one value per feature of the row x, for class number class_idx."""
        # implement this
        terms = []
        for j in range(len(x)):
            diff = x[j] - self.mean[class_idx][j]
            var = self.variance[class_idx][j]
            terms.append(-diff * diff / (2 * var) - math.log(math.sqrt(2 * math.pi * var)))
        return terms

    def get_prediction(self, x):
        """Step 4: return the label of the most probable class for the row x."""
        # implement this
        top, winner = None, None
        for idx, label in enumerate(self.classes):
            value = math.log(self.prior[idx]) + sum(self.gaussian_density(idx, x))
            if top is None or value > top:
                top = value
                winner = label
        return winner

    def fit(self, x_train, y_train):
        self.get_descriptives(x_train, y_train)
        self.get_priors(y_train)

    def predict(self, x_test):
        return [self.get_prediction(x) for x in x_test]


def solution(x_train, y_train, x_test):
    """The most probable label for each row of x_test."""
    model = NaiveBayesClassifier()
    model.fit(x_train, y_train)
    return model.predict(x_test)
