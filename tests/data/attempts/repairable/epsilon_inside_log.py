import numpy as np


class BayesClassifier(object):

    def __init__(self):
        self.summary = {}
        self.log_prior = {}

    @staticmethod
    def gaussian(x, mean, std):
        z = (x - mean) / std
        density = np.exp(-0.5 * z * z) / (std * np.sqrt(2 * np.pi))
        # avoid log(0)
        return np.log(density + 1e-12)

    def train(self, features, targets):
        features = np.array(features)
        targets = np.array(targets)
        for t in np.unique(targets).tolist():
            block = features[targets == t]
            self.summary[t] = {
                'mean': block.mean(axis=0),
                'std': block.std(axis=0) + 1e-9,
            }
            self.log_prior[t] = np.log(len(block) / len(features))

    def joint(self, sample):
        result = {}
        for t, s in self.summary.items():
            terms = self.gaussian(np.array(sample), s['mean'], s['std'])
            result[t] = self.log_prior[t] + terms.sum()
        return result

    def classify(self, sample):
        result = self.joint(sample)
        return max(result, key=result.get)


def solution(x_train, y_train, x_test):
    bc = BayesClassifier()
    bc.train(x_train, y_train)
    return [bc.classify(s) for s in x_test]
