#!/bin/bash
# A normalising constant, expectations and a marginal.
# shellcheck source=man/examples/helpers.sh
. "$(dirname "$0")/helpers.sh"

# Two times, of which x is the earlier.
density='var y in 0:inf; var x in 0:y; exp(-y / 2)'
mcint -s 1 "$density; out first = x; out product = x * y" > moments.tsv
expect integral:estimate 4 0.01 < moments.tsv
expect first:estimate 2 0.01 < moments.tsv
expect product:estimate 12 0.05 < moments.tsv

# The marginal of y: by integrating x out, and by ignoring its column.
mcint -s 1 'exp(-y / 2) / 4' x=0:y y=3 |
    expect estimate '3 * exp(-1.5) / 4' 1e-4
rejsample -s 1 -n 2e4 "$density" > pairs.tsv
mcint 'y < 3' pairs.tsv | expect estimate '1 - 2.5 * exp(-1.5)' 0.02
mcgraph --kind hist -x y --curve 'y * exp(-y / 2) / 4' pairs.tsv \
    > marginal.png

# The evidence for a model, and a posterior mean.
mcint -s 1 'var p ~ uniform(0, 1); heads ~ binomial(10, p)
    out chance = p' heads=7 > coin.tsv
expect integral:estimate 1/11 1e-3 < coin.tsv
expect chance:estimate 8/12 1e-3 < coin.tsv
