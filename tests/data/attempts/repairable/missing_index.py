import math

def solution(x_train, y_train, x_test):
    numFeatures = len(x_train)
    classList = sorted(set(y_train))
    meanMap = {}
    varMap = {}
    for c in classList:
        rows = [x_train[i] for i in range(len(y_train)) if y_train[i] == c]
        meanMap[c] = []
        varMap[c] = []
        for f in range(numFeatures):
            vals = [row[f] for row in rows]
            m = sum(vals) / len(vals)
            meanMap[c].append(m)
            varMap[c].append(sum(math.pow(v - m, 2) for v in vals) / len(vals) + 1e-9)
    resultList = []
    for row in x_test:
        scoreList = []
        for c in classList:
            score = math.log(y_train.count(c) / len(y_train))
            for f in range(numFeatures):
                score -= 0.5 * math.log(2 * math.pi * varMap[c][f])
                score -= math.pow(row[f] - meanMap[c][f], 2) / (2 * varMap[c][f])
            scoreList.append(score)
        resultList.append(classList[scoreList.index(max(scoreList))])
    return resultList
