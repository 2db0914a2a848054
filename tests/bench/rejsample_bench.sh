# shellcheck shell=bash
for draws in 1000 1e7; do
    measure "$draws draws, two humps" rejsample -n $draws 'exp(3*x^2 - x^4)' x=-inf:inf
done
measure "1e6 draws in 4 dimensions" rejsample -n 1e6 'exp(-sum(x^2))' 'x[4]=-inf:inf'
