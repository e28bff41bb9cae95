import math

def summarize(instances):
    summaries = []
    for attribute in zip(*instances):
        avg = sum(attribute)/float(len(attribute))
        variance = sum([pow(x-avg,2) for x in attribute])/float(len(attribute)-1)
        summaries.append((avg, math.sqrt(variance)))
    return summaries

def calculateProbability(x, mean, stdev):
    exponent = math.exp(-(math.pow(x-mean,2)/(2*math.pow(stdev,2))))
    return (1 / (math.sqrt(2*math.pi) * stdev)) * exponent

def predict(summaries, inputVector):
    bestLabel, bestProb = None, -1
    for classValue, classSummaries in summaries.items():
        probability = 1
        for i in range(len(classSummaries)):
            mean, stdev = classSummaries[i]
            probability *= calculateProbability(inputVector[i], mean, stdev)
        if bestLabel is None or probability > bestProb:
            bestProb = probability
            bestLabel = classValue
    return bestLabel

def solution(trainingSet, trainingLabels, testSet):
    separated = {}
    for i in range(len(trainingSet)):
        separated.setdefault(trainingLabels[i], []).append(trainingSet[i])
    summaries = {c: summarize(rows) for c, rows in separated.items()}
    return [predict(summaries, testSet[i]) for i in range(len(testSet))]
