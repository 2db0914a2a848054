#!/bin/bash
# The Metropolis kernel, the width of a proposal, and a missed mode.
# shellcheck source=man/examples/helpers.sh
. "$(dirname "$0")/helpers.sh"

# A random walk becomes a sampler for the weights 1, 2 and 5.
printf '%s\n' 'a b c' '.5 .5 0' '.5 0 .5' '0 .5 .5' |
    mcchain --metropolis 1,2,5 > kernel.tsv
expect c:b '1/2 * 2/5' 1e-9 < kernel.tsv
holds "2 * $(value b:c < kernel.tsv) == 5 * $(value c:b < kernel.tsv)"
mcchain kernel.tsv | expect c:probability 5/8 1e-9

# Too narrow, about right, and too wide.
for width in 0.1 2.4 50; do
    mhsample -q -s 1 --method mh --chains 1 -n 2e5 width=$width \
        -e 'var x ~ normal(0, 1); propose x ~ normal(x, width)' \
        > walk.tsv
    awk 'NR == 1 { print "moved" } NR > 2 { print $1 != x } { x = $1 }' \
        walk.tsv | mcint moved |
        expect estimate "2 / pi * atan2(2, $width)" 0.008
    ess+=("$(mcstat -q walk.tsv | value ess_bulk)")
    head -n 1001 walk.tsv | mcgraph > walk-$width.png
done
holds "${ess[1]} > 5 * ${ess[0]} && ${ess[1]} > 5 * ${ess[2]}"

# Chains that start in one mode stay there, and agree with each other.
humps='var x; 0.3 * normal_pdf(x, -10, 1) + 0.7 * normal_pdf(x, 10, 1)'
untrusted mhsample -s 1 --method mh --init x=-10 -o stuck.tsv \
    "$humps; propose x ~ normal(x, 2)"
mcstat stuck.tsv | expect x:mean -10 0.2
mhsample -s 1 "$humps" > both.tsv
mcint 'x > 0' both.tsv | expect estimate 0.7 0.04
mcgraph --kind hist -x x --panel .file stuck.tsv both.tsv > modes.png
