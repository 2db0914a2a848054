#!/bin/bash
# Counting the solutions of a puzzle.
# shellcheck source=man/examples/helpers.sh
. "$(dirname "$0")/helpers.sh"

# Of n seats in a row, no two neighbours may be taken.
seats='var s[n] in 0..1; dot(s[1..n-1], s[2..n]) == 0'
mcint "$seats" n=10 | expect estimate 144 0
mcint -s 1 --method plain -n 1e6 --tol 0 "$seats" n=20 > count.tsv
expect estimate 17711 700 < count.tsv

# Two good rows join into one, unless both seats at the joint are taken.
count=$(value estimate < count.tsv)
for n in 20 40; do
    taken=$(mhsample -s 1 -n 2500 --init s=0 "$seats" n=$n |
        mcint '(s[1] + s[len(s)]) / 2' | value estimate)
    count=$(calc "$count^2 * (1 - $taken^2)")
done
holds "($count / 61305790721611591 - 1)^2 < 0.25^2"
