
class Model:
    def fit(self, X, y):
        self.y = y

    def predict(self, X):
        print([self.y[0] for _ in X])
