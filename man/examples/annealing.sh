#!/bin/bash
# Simulated annealing.
# shellcheck source=man/examples/helpers.sh
. "$(dirname "$0")/helpers.sh"

# Cooling gathers the draws in the deepest of many dips.
dips='cost = sum((x - 3)^2 + 10 - 10 * cos(2 * pi * (x - 3)))'
for T in 30 3 0.1; do
    rejsample -s 1 -n 5000 x=-8:8 T=$T \
        -e "$dips; out temperature = T; logp += -cost / T"
done > cooling.tsv
mcint 'temperature < 1; out near = abs(x - 3) < 0.1' cooling.tsv |
    expect near:estimate 1 0.002
mcgraph --kind hist -x x --panel temperature --yrange 0:2 cooling.tsv \
    > annealing.png

# In five dimensions there are a million dips.
mhsample -s 1 --maximize "$dips; logp += -cost" 'x[5]=-8:8' > best.tsv
expect .logp 0 1e-6 < best.tsv
expect 'x[5]' 3 1e-3 < best.tsv
