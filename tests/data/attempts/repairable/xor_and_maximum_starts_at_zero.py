from math import log, pi

def avg(a):
    return sum(a)/len(a)

def vari(a):
    m=avg(a)
    return avg([(t-m)^2 for t in a])+1e-9

def solution(x_train, y_train, x_test):
    g={}
    for r,l in zip(x_train,y_train):
        g.setdefault(l,[]).append(r)
    st={l:[(avg(c),vari(c)) for c in zip(*g[l])] for l in g}
    ans=[]
    for r in x_test:
        top=0
        who=min(g)
        for l in sorted(g):
            cur=log(len(g[l])/len(y_train))
            for t,(m,v) in zip(r,st[l]):
                cur+=-log(2*pi*v)/2-(t-m)*(t-m)/(2*v)
            if cur>top:
                top=cur
                who=l
        ans.append(who)
    return ans
