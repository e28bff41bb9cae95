import math

def solution(x_train, y_train, x_test):
    types = sorted(set(y_train))
    m_all = []
    v_all = []
    for t in types:
        pts = [p for p, q in zip(x_train, y_train) if q == t]
        m = [sum(p[k] for p in pts) / len(pts) for k in range(len(pts[0]))]
        v = [sum((p[k] - m[k]) ** 2 for p in pts) / len(pts) + 1e-9 for k in range(len(m))]
        m_all.append(m)
        v_all.append(v)
    lst = []
    for p in x_test:
        probs = []
        for a in range(len(types)):
            pr = math.log(y_train.count(types[a]) / len(y_train))
            for k in range(1, len(p)):
                pr = pr - math.log10(math.sqrt(2 * math.pi * v_all[a][k]))
                pr = pr - (p[k] - m_all[a][k]) ** 2 / (2 * v_all[a][k])
            probs.append(pr)
        lst.append(types[probs.index(max(probs))])
    print(lst)
