# shellcheck shell=bash
for states in 3 2000; do
    awk -v n=$states 'BEGIN { for (i = 0; i < n; i++) { sum = 0; for (k = 0; k < n; k++) sum += p[k] = rand()
        for (k = 0; k < n; k++) printf "%.6g%s", p[k] / sum, k < n - 1 ? "\t" : "\n" } }' >matrix.tsv
    measure "$states states" mcchain matrix.tsv
done
