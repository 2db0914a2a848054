# shellcheck shell=bash
measure "3 unknowns" mhsample 'var m ~ normal(0, 5); var s ~ gamma(3, 1); var x ~ normal(m, 1 + s)'
awk 'BEGIN { print "y\tx\tg"; for (i = 0; i < 5000; i++) { x = rand(); g = i % 100 + 1
    print (rand() < 1 / (1 + exp(1 - 2 * x + sin(g)))) "\t" x "\t" g } }' >groups.tsv
measure "logistic, 100 groups, 5000 rows" mhsample 'var a ~ normal(0, 5); var b ~ normal(0, 5); var tau ~ exponential(1)
    var z[100] ~ normal(0, 1); y ~ bernoulli_logit(a + b * x + tau * z[g])' groups.tsv
