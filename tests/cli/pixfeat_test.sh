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

run_tests "$@"
