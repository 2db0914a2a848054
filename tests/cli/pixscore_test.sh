#!/bin/bash
# shellcheck source=tests/cli/harness.sh
. "$(dirname "$0")/harness.sh"
# shellcheck source=tests/cli/images.sh
. "$ROOT/tests/cli/images.sh"

test_unlabelled_pixels() {
    echo 'P2 5 1 255 0 0 1 1 255' | pamtopng >truth.png
    echo 'P2 5 1 255 0 2 1 255 1' | pamtopng >result.png
    equal "$(pixscore --digits 3 result.png truth.png | xargs)" \
        "measure value accuracy 0.5 class_accuracy 0.5 mean_iou 0.333 iou[0] 0.5 iou[1] 0.5 iou[2] 0"
    printf '0 a\n1 b\n2 c\n3 d\n' >classes
    equal "$(pixscore --classes classes result.png truth.png | cell 'iou[d]' value)" NA
    equal "$(pixscore --confusion result.png truth.png | xargs)" "truth 0 1 2 .other 0 1 0 1 0 1 0 1 0 1 2 0 0 0 0"
}

test_masks_match_indices_and_masks() {
    png 4 1 '(x > 1) * 255' >truth.png
    for result in '(x > 0) * 255' 'x > 0'; do
        equal "$(png 4 1 "$result" | pixscore - truth.png | cell accuracy value)" 0.75
    done
}

test_colours_are_matched_to_the_list() {
    draw 4 1 'x > 0' >result.pgm
    paint result.pgm '255 0 0' '0 0 255' >result.ppm
    png 4 1 'x > 1' >truth.png
    printf '0 a #ff0000\n1 b #0000ff\n' >classes
    equal "$(pixscore --classes classes result.ppm truth.png | cell accuracy value)" 0.75
    exits 1 'is no label map' pixscore result.ppm truth.png
}

test_every_truth_needs_a_result_of_its_size() {
    mkdir results truth
    png 4 1 'x % 2' | tee truth/a.png truth/b.png >results/a.png
    exits 1 'truth/b.png: has no result' pixscore results truth
    png 5 1 0 >results/b.png
    exits 1 'is 4x1, but results/b.png is 5x1' pixscore results truth
}

# The tolerance is 2.1 pixels. Each drawing has one line, and the map has one near each and a faint one near neither.
test_edges() {
    mkdir results truth
    png 200 200 '(x == 50) * 255' >truth/a-1.png
    png 200 200 '(x == 120) * 255' >truth/a-2.png
    png 200 200 'x == 52 ? 230 : x == 119 ? 140 : x == 124 ? 80 : 0' >results/a.png
    pixscore --edges -t 4 --curve --digits 3 results truth >curve
    equal "$(column recall curve | xargs)" "1 1 0.5 0.5"
    equal "$(column precision curve | xargs)" "0.667 1 1 1"
    equal "$(pixscore --edges results truth | cell ods value)" 1
    png 200 200 '250 * exp(-(x - 50) ^ 2 / 18)' >thick.png
    holds "$(pixscore --edges --nms thick.png truth/a-1.png | cell ods value) > 0.98"
    exits 1 'light lines on black' pixscore --edges thick.png <(png 200 200 '(x != 50) * 255')
}

test_edge_maps_and_drawings_of_every_kind() {
    draw 30 30 'x == 9' >line.pgm
    png 30 30 '(x == 9) * 255' >line.png
    png 30 30 '(x == 9) * 65535' 65535 >deep.png
    paint line.pgm '0 0 0' '255 255 250' | tee rgb.ppm | pnmtopng >palette.png
    draw 30 30 255 | pamstack -quiet -tupletype GRAYSCALE_ALPHA - <(pngtopam line.png) | pamtopng >clear.png
    for file in deep.png rgb.ppm palette.png clear.png; do
        equal "$(pixscore --edges -t 3 --curve $file line.png | column f | xargs)" "1 1 1"
        equal "$(pixscore --edges -t 3 --curve line.png $file | column f | xargs)" "1 1 1"
    done
    exits 1 'is a map of labels' pixscore --edges "$ROOT/tests/released/map.png" line.png
    exits 1 'marks no pixel' pixscore --edges line.png <(png 30 30 0)
}

test_stacks_are_matched_page_by_page() {
    for i in 0 1 2; do draw 4 1 "x > $i"; done >stack.pgm
    pamtotiff -quiet -output=stack.tif stack.pgm
    for i in 0 1 1; do png 4 1 "x > $i"; done >stack.png
    equal "$(pixscore stack.tif stack.pgm | cell accuracy value)" 1
    near "$(pixscore -j 2 stack.png stack.tif | cell accuracy value)" 0.916667 1e-6
    png 4 1 0 >one.png
    exits 1 'holds 3 images, but one.png holds 1' pixscore stack.png one.png
    exits 1 'several images where one is needed' pixscore one.png stack.png
}

test_files_that_cannot_be_paired() {
    mkdir results truth
    png 4 1 'x % 2' | tee truth/a.png results/b.png >results/b-x.png
    exits 1 'holds no truth for results' pixscore results truth
    exits 1 'no name to match' pixscore - truth <truth/a.png
    cp truth/a.png results
    exits 0 'without truth are left out: 2' pixscore results truth
    cp truth/a.png results/a.jpg
    exits 1 'have one stem' pixscore results truth
    exits 2 'neither a value' pixscore --ignore x truth truth
}

run_tests "$@"
