#!/usr/bin/env python
# -*- coding: utf-8 -*-
import numpy as np


def to_matrix(rows):
    return np.array(rows, dtype=np.float)


def trainNB(trainMat, classVec):
    numDocs = len(trainMat)
    labelSet = sorted(set(classVec))
    pClass, meanVecs, varVecs = [], [], []
    for label in labelSet:
        index = [i for i in range(numDocs) if classVec[i] == label]
        subMat = trainMat[index]
        pClass.append(len(index) / float(numDocs))
        meanVecs.append(np.average(subMat, axis=0))
        varVecs.append(np.var(subMat, axis=0) + 1e-9)
    return labelSet, np.array(pClass), np.array(meanVecs), np.array(varVecs)


def classifyNB(inX, labelSet, pClass, meanVecs, varVecs):
    # take logs, or the many small factors round to zero
    logPrior = np.log2(pClass)
    logNorm = -0.5 * np.log2(2 * np.pi * varVecs).sum(axis=1)
    sqDist = ((inX - meanVecs) ** 2 / (2 * varVecs)).sum(axis=1)
    pVec = logPrior + logNorm - sqDist
    sortedIndex = pVec.argsort()
    return labelSet[sortedIndex[-1]]


def solution(x_train, y_train, x_test):
    trainMat = to_matrix(x_train)
    testMat = to_matrix(x_test)
    labelSet, pClass, meanVecs, varVecs = trainNB(trainMat, y_train)

    resultList = []
    for i in range(testMat.shape[0]):
        resultList.append(classifyNB(testMat[i], labelSet, pClass, meanVecs, varVecs))
    return resultList
