import math

def solution(x_train, y_train, x_test):
    F = len(x_train[0])
    N, S, SS = {}, {}, {}
    for row, y in zip(x_train, y_train):
        if y not in N:
            N[y], S[y], SS[y] = 0, [0] * F, [0] * F
        N[y] += 1
        for j in range(F):
            S[y][j] += row[j]
            SS[y][j] += row[j] * row[j]

    def lp(row, y):
        r = math.log(N[y] / len(y_train))
        for j in range(F - 1):
            m = S[y][j] / N[y]
            v = max(SS[y][j] / N[y] - m, 1e-9)
            r -= 0.5 * math.log(2 * math.pi * v) + (row[j] - m) ** 2 / (2 * v)
        return r

    return [max(N, key=lambda y: lp(row, y)) for row in x_test]
