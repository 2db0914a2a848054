# shellcheck shell=bash
for draws in 1000 100000; do
    awk -v n=$draws 'BEGIN { for (k = 1; k <= 10; k++) printf "x[%d]\t", k; print ".chain"
        for (c = 1; c <= 4; c++) for (i = 0; i < n; i++) {
            for (k = 1; k <= 10; k++) printf "%.17g\t", x[k] = 0.5 * x[k] + rand(); print c } }' >draws.tsv
    measure "4 x $draws draws of 10" mcstat draws.tsv
done
