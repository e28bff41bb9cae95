
import math

def solution(x_train, y_train, x_test):
    return [min(zip(x_train, y_train), key=lambda p: math.dist(p[0], x))[1] for x in x_test]
