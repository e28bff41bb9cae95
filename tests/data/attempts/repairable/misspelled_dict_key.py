import numpy as np

def solution(x_train, y_train, x_test):
    data = np.array(x_train)
    ys = np.array(y_train)
    names = np.unique(ys)
    fitted = []
    for name in names:
        sub = data[ys == name]
        fitted.append({"mu": sub.mean(axis=0), "var": sub.var(axis=0) + 1e-9, "p": sub.shape[0] / data.shape[0]})
    output = []
    for t in np.array(x_test):
        ll = []
        for f in fitted:
            dens = -0.5 * np.log(2 * np.pi * f["var"]) - (t - f["mean"]) ** 2 / (2 * f["var"])
            ll = ll.append(dens.sum() + np.log(f["p"]))
        output.append(names[np.argmax(ll)])
    print(output)
