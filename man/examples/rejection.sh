#!/bin/bash
# Rejection with M right, too large and too small, and in many dimensions.
# shellcheck source=man/examples/helpers.sh
. "$(dirname "$0")/helpers.sh"

# The share accepted is 1 / M.
bell='var x; propose x ~ normal(0, 2); normal_pdf(x, 0, 1)'
for M in 2 10; do
    rejsample -s 1 -n 1e4 --all -M $M "$bell" > trials.tsv
    mcint .accepted trials.tsv | expect estimate 1/$M 0.04/$M
    mcint '.accepted; out square = x^2' trials.tsv |
        expect square:estimate 1 0.07
    mcgraph trials.tsv > rejection-$M.png
done

# Too small an M is refused. Used anyway, it would cut off the top.
untrusted rejsample -M 1 "$bell"
rejsample -s 1 -n 1e5 x=-inf:inf \
    -e 'min(normal_pdf(x, 0, 1), normal_pdf(x, 0, 2))' > cut.tsv
mcint 'x^2' cut.tsv | expect estimate 1.3227 0.03
mcgraph --curve 'normal_pdf(x, 0, 1)' cut.tsv > rejection-1.png

# A proposal that is a fifth too wide, in d dimensions.
bells='var x[d]; propose x ~ normal(0, 1.2); prod(normal_pdf(x, 0, 1))'
for d in 1 10 20; do
    rejsample -s 1 -n 500 --all -M "$(calc "1.2^$d")" "$bells" d=$d |
        mcint .accepted | expect estimate "1.2^(-$d)" "0.25 * 1.2^(-$d)"
done
untrusted rejsample -M "$(calc 1.2^100)" "$bells" d=100
