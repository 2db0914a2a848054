#!/bin/bash
# Other programs read what the tools write, with their default settings.
# shellcheck source=tests/cli/harness.sh
. "$(dirname "$0")/harness.sh"
# shellcheck source=tests/faults/jobs.sh
. "$ROOT/tests/faults/jobs.sh"

# Debian's Python, for which its packages are installed.
PYTHON=/usr/bin/python3

# A table from each tool, with missing cells, infinities, vectors and awkward names among them.
make_tables() {
    make_inputs
    mkdir tables
    cp images/1.png "images/it's #1, a.png"
    mcint -s 1 'logp += -900; out v = [x, 1e-300 * x]' x=0:1 >tables/mcint
    mcint -q -s 1 -n 2 --tol 0 x x=0:1 >tables/mcint_infinite
    rejsample -s 1 -n 20 --weights 'propose x ~ normal(0, 2); exp(-x^2)' x=-inf:inf >tables/rejsample
    mhsample -s 1 'var z[2] ~ normal(0, 1); out c = 1' | tee tables/mhsample | mcstat >tables/mcstat
    pfilter -s 1 --quantiles 2.5 -f level.mcv level.tsv >tables/pfilter
    pfilter -s 1 --track 4,4,12,12 images >tables/track
    mcchain chain.txt >tables/mcchain
    mcgraph -o chart.tsv line.tsv && mv chart.tsv tables/mcgraph
    pixlabel --list >tables/classes
    pixlabel --areas images >tables/areas
    edgeprob --models >tables/models
    pixfeat --list >tables/filters
    pixfeat --table gradient:1 photo.jpg >tables/pixfeat
    pixscore truth truth >tables/pixscore
    pixtrain -q --method hist --filters gradient:1 truth truth | pixtrain --dump - >tables/pixtrain
    digest tables/* >expected
}

# For each table: its rows and columns, how many columns are numbers, and the sum of those that are finite.
digest() {
    local table
    for table; do
        awk -F'\t' 'NR == 1 { width = NF; next }
            NF != width { exit 1 }
            { for (i = 1; i <= NF; i++) if ($i ~ /^-?[0-9.]+(e[-+][0-9]+)?$/) sums[i] += $i; else if ($i !~ /^(NA|-?inf)$/) text[i] }
            END { for (i = 1; i <= width; i++) if (!(i in text)) { numbers++; sum += sums[i] }
                printf "%s %d %d %d %.10g\n", FILENAME, NR - 1, width, numbers, sum }' "$table"
    done
}

test_awk_reads_every_table() {
    make_tables
    equal "$(wc -l <expected)" 16
    grep -q '^tables/mhsample 4000 6 6 ' expected
    grep -q '^tables/areas 3 8 7 3$' expected
}

test_r_reads_every_table() {
    make_tables
    Rscript -e 'for (f in commandArgs(TRUE)) {
        t <- read.delim(f); n <- Filter(function(c) is.numeric(c) || all(is.na(c)), t); v <- as.numeric(unlist(n))
        cat(sprintf("%s %d %d %d %.10g\n", f, nrow(t), ncol(t), length(n), sum(v[is.finite(v)]))) }' tables/* | diff - expected
}

test_pandas_reads_every_table() {
    make_tables
    "$PYTHON" - tables/* <<'END' | diff - expected
import sys, numpy, pandas
for f in sys.argv[1:]:
    t = pandas.read_table(f)
    v = t.select_dtypes("number").to_numpy(float)
    print(f, *t.shape, v.shape[1], "%.10g" % v[numpy.isfinite(v)].sum())
END
}

# A label map, and in the file expected the index and colour of each class in it, and its count of pixels.
make_labels() {
    scenes
    pixlabel photo.jpg >labels.png
    pixlabel --areas labels.png | tail -n 1 | cut -f 2- | tr '\t' '\n' >shares
    pixlabel --list | tail -n +2 | paste - shares |
        awk -F'\t' '$4 > 0 { gsub(/"/, ""); printf "%d %s %.0f\n", $1, toupper($3), $4 * 288 * 216 }' >expected
    holds "$(wc -l <expected) > 2"
}

test_pillow_keeps_the_indices() {
    make_labels
    "$PYTHON" - <<'END' | diff - expected
from PIL import Image
image = Image.open("labels.png")
assert image.mode == "P"
for index, count in enumerate(image.histogram()):
    if count:
        print(index, "#" + bytes(image.getpalette()[3 * index:3 * index + 3]).hex().upper(), count)
END
}

test_imagemagick_keeps_the_indices() {
    make_labels
    identify -verbose labels.png | sed -nE '/Colormap:/,/Rendering/s/^ +([0-9]+): .* (#[0-9A-F]{6}).*/\1 \2/p' >palette
    convert labels.png -format %c histogram:info: | sed -nE 's/^ *([0-9]+): .* (#[0-9A-F]{6}).*/\2 \1/p' >counts
    awk 'NR == FNR { count[$1] = $2; next } $2 in count { print $1, $2, count[$2] }' counts palette | diff - expected
}

needs Rscript test_r_reads_every_table
needs identify test_imagemagick_keeps_the_indices
needs /usr/lib/python3/dist-packages/pandas test_pandas_reads_every_table
needs /usr/lib/python3/dist-packages/PIL test_pillow_keeps_the_indices
run_tests "$@"
