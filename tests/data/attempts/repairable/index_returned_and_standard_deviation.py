import numpy as np

def solution(x_train, y_train, x_test):
    xs = np.array(x_train)
    ys = np.array(y_train)
    uniq, cnt = np.unique(ys, return_counts=True)
    logprior = np.log(cnt / cnt.sum())

    mus, vs = [], []
    for u in uniq:
        mus.append(np.mean(xs[ys == u], axis=0))
        vs.append(np.std(xs[ys == u], axis=0) + 1e-9)

    answer = []
    for q in x_test:
        sc = []
        for i in range(len(uniq)):
            dens = -0.5 * np.log(2 * np.pi * vs[i]) - 0.5 * (q - mus[i]) ** 2 / vs[i]
            sc.append(logprior[i] + dens.sum())
        answer.append(int(np.argmax(sc)))
    return answer
