
import numpy as np

def solution(x_train, y_train, x_test):
    return np.random.choice(y_train, len(x_test)).tolist()
