
def solution(x_train, y_train, x_test):
    for label in sorted(y_train, key=y_train.count, reverse=True):
        return [label] * len(x_test)
