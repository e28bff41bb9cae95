import math


class Classificador:
    def __init__(self):
        self.classes = []
        self.medias = {}
        self.variancias = {}
        self.priori = {}

    def treinar(self, dados, rotulos):
        total = len(dados)
        self.classes = sorted(set(rotulos))
        for c in self.classes:
            amostras = [dados[i] for i in range(total) if rotulos[i] == c]
            self.priori[c] = len(amostras) / total
            self.medias[c] = []
            self.variancias[c] = []
            desvios = 0.0
            for j in range(len(dados[0])):
                # media do atributo j
                soma = 0.0
                for a in amostras:
                    soma += a[j]
                media = soma / total
                # variancia do atributo j
                for a in amostras:
                    desvios += (a[j] - media) ** 2
                self.medias[c].append(media)
                self.variancias[c].append(desvios / len(amostras) + 1e-9)

    def pontuar(self, x, c):
        p = math.log(self.priori[c])
        for j in range(len(x)):
            v = self.variancias[c][j]
            p += -0.5 * math.log(2 * math.pi * v) - (x[j] - self.medias[c][j]) ** 2 / (2 * v)
        return p

    def prever(self, x):
        pontos = [self.pontuar(x, c) for c in self.classes]
        return self.classes[pontos.index(max(pontos))]


def solution(x_train, y_train, x_test):
    modelo = Classificador()
    modelo.treinar(x_train, y_train)
    return [modelo.prever(x) for x in x_test]
