#!/bin/bash
# shellcheck source=tests/cli/harness.sh
. "$(dirname "$0")/harness.sh"
# shellcheck source=tests/cli/images.sh
. "$ROOT/tests/cli/images.sh"

test_table_and_picture() {
    png 21 5 '10 * x' >ramp.png
    pixfeat --table derivative:1:0/180,row ramp.png >table
    equal "$(head -1 table | xargs)" "file x y derivative:1:0 derivative:1:180 row"
    near "$(column derivative:1:0 table | sed -n 11p)" 0.0392157 1e-6
    equal "$(pixfeat derivative:1:180 --range 0.15 ramp.png | samples | sed -n 11p)" 94
    equal "$(pixfeat gradient:1 --depth 16 ramp.png | samples | sort -n | tail -1)" 65535
    equal "$(png 9 9 200 | pixfeat gabor:1 | samples | sort -u)" 0
}

test_a_kernel_is_laid_on_as_written() {
    printf '0 0 0\n0 0 1\n0 -0.5 0\n' >kernel
    equal "$(draw 2 2 '51 * (1 + x + 2 * y)' | pixfeat --kernel kernel --table --digits 3 | column kernel | tail -3 | xargs)" \
        "0 0.5 0.4"
    printf '1,1\n1,1\n' >even
    exits 1 'needs a centre' pixfeat --kernel even
    printf '1 2 3\n4 x 6\n7 8 9\n' >word
    exits 1 'word:2' pixfeat --kernel word
}

test_every_listed_filter_runs_on_one_pixel() {
    filters=$(pixfeat --list | column filter | sed 's/:.*//' | paste -sd,)
    equal "$(png 1 1 7 | pixfeat "$filters" | count_pngs)" 18
    exits 2 'from 0.3 to 64' pixfeat gradient:100
}

test_a_large_image_has_no_seams() {
    draw 40 6 '255 * noise' | pnmtile 1400 6 >wide.pgm
    printf '1/4 0 -1 2 3\n' >kernel
    for filter in salience:2,histogram:4 --kernel=kernel; do
        pixfeat -j 2 --table $filter wide.pgm | awk '$2 >= 80 && $2 < 1320 { print $2 % 40, $3, $4, $5 }' >rows
        equal "$(wc -l <rows) $(sort -u rows | wc -l)" "7440 240"
    done
}

test_only_what_can_be_negative_has_zero_at_grey() {
    echo 1 >positive
    echo '1 -1 0' >mixed
    png 1 1 0 >black.png
    for filter in smooth gradient --kernel=positive; do equal "$(pixfeat $filter black.png | samples)" 0; done
    for filter in smooth:1:red laplacian --kernel=mixed; do equal "$(pixfeat $filter black.png | samples)" 128; done
}

test_bad_filters() {
    exits 2 'name a filter' pixfeat
    exits 2 "did you mean 'gradient'" pixfeat gradeint
    exits 2 'list shows them' pixfeat photo.jpg
    exits 2 'takes no angle' pixfeat gradient:2:90
    exits 2 'takes no scale' pixfeat row:2
    exits 2 'takes one channel' pixfeat smooth:2:colour
    exits 2 "'green' is no angle" pixfeat smooth:2:green
    exits 2 'scale comes first' pixfeat smooth:red
    exits 2 'too long' pixfeat "smooth:1.$(printf '%060d' 0)"
    exits 2 'limit of 1024' pixfeat "gabor:$(seq -s / 40):$(seq -s / 40)"
}

run_tests "$@"
