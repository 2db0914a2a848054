#!/bin/bash
# Importance sampling.
# shellcheck source=man/examples/helpers.sh
. "$(dirname "$0")/helpers.sh"

# Draws from a Cauchy, weighted to stand for a normal of mean 1.
rejsample -s 1 -n 2e4 --weights x=-inf:inf \
    -e 'propose x ~ cauchy(0, 1); normal_pdf(x, 1, 1)' > weighted.tsv
mcstat weighted.tsv | expect x:mean 1 0.05
mcgraph --curve 'normal_pdf(x, 1, 1)' weighted.tsv > importance.png

# A rare event.
rare=(-s 1 --method plain -n 1e4 --tol 0
    -e 'var x ~ normal(0, 1); x > 6')
untrusted mcint "${rare[@]}" -e 'propose x ~ normal(0, 1)'
mcint "${rare[@]}" -e 'propose x ~ normal(6, 1)' |
    expect estimate 9.866e-10 1.3e-10

# In many dimensions a few draws take all the weight.
untrusted rejsample -s 1 --weights 'var x[50] ~ normal(0, 1)
    propose x ~ normal(0, 2)'
