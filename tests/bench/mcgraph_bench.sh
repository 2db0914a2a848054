# shellcheck shell=bash
for rows in 1e3 1e7; do
    rejsample -s 1 -n $rows 'exp(-x^2 - (y - x)^2)' x=-inf:inf y=-inf:inf >draws.tsv
    measure "scatter of $rows rows" mcgraph draws.tsv
    measure "histogram of $rows rows" mcgraph -x x draws.tsv
done
mhsample -s 1 -f "$ROOT/man/examples/line.mcv" "$ROOT/man/examples/line.tsv" >chains.tsv
measure "traces of 4 x 1000 draws of 3" mcgraph chains.tsv
