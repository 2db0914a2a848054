# shellcheck shell=bash
measure 'a polynomial (start-up)' mcint 'x^2' x=0:1
measure '8-D Gaussian to 1e-4' mcint --tol 1e-4 'exp(-sum((3 * (x - 0.4))^2))' 'x[8]=0:1'
measure '8-D Gaussian, 5e7 plain points' mcint --method plain --tol 0 -n 5e7 'exp(-sum((3 * (x - 0.4))^2))' 'x[8]=0:1'
awk 'BEGIN { print "x"; for (i = 0; i < 2000000; i++) printf "%.17g\n", rand() }' >rows.tsv
measure 'mean of 2e6 rows' mcint 'x^2' rows.tsv
