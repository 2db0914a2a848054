#!/bin/bash
# shellcheck source=tests/cli/harness.sh
. "$(dirname "$0")/harness.sh"
# shellcheck source=tests/cli/images.sh
. "$ROOT/tests/cli/images.sh"

models() {
    edgeprob --models | column name
}

test_the_ridge_of_a_step_is_within_a_pixel() {
    png 64 64 'x < 32 ? 60 : 190' >step.png
    for model in $(models); do
        edgeprob -m "$model" step.png | samples | sed -n "$((32 * 64 + 1)),+63p" >row
        read -r x top < <(awk '$1 > top { top = $1; x = NR - 1 } END { print x, top }' row)
        near "$x" 31.5 1.5
        holds "$top > 60 && $(sed -n 9p row) < 10"
    done
}

test_the_frame_is_no_edge() {
    for model in $(models); do
        holds "$(png 10 10 255 | edgeprob -m "$model" | samples | sort -n | tail -1) <= 5"
    done
}

test_tiny_images() {
    for model in $(models); do
        equal "$(png 1 1 9 | edgeprob -m "$model" | size)" "1 1"
        equal "$(png 1 50 'y * 5' | edgeprob -m "$model" --thin --threshold 0.2 | size)" "1 50"
    done
}

test_grey_and_opaque_alpha_are_as_rgb() {
    draw 24 20 '(x > y) * 150 + 40 * noise' >grey.pgm
    ppmtoppm <grey.pgm >rgb.ppm
    edgeprob rgb.ppm >expected.png
    pamtopng grey.pgm | edgeprob | cmp - expected.png
    pamdepth 65535 rgb.ppm | pamtopng -interlace | edgeprob | cmp - expected.png
    draw 24 20 255 | pamstack -quiet -tupletype RGB_ALPHA rgb.ppm - | pamtopng | edgeprob | cmp - expected.png
    pamtotiff -quiet -truecolor rgb.ppm >rgb.tif
    edgeprob rgb.tif | cmp - expected.png
}

test_colours_under_transparency_change_nothing() {
    draw 40 40 '(x >= 20) * 255' >alpha.pgm
    for hidden in 0 '255 * noise'; do
        draw 40 40 "x >= 20 ? 0 : $hidden" | pamstack -quiet -tupletype GRAYSCALE_ALPHA - alpha.pgm | pamtopng |
            edgeprob >"${hidden:0:1}.png"
    done
    cmp 0.png 2.png
    holds "$(samples <0.png | sort -n | tail -1) > 60"
}

test_thin_threshold_and_depth() {
    png 48 48 'x < 24 ? 60 : 190' >step.png
    edgeprob --thin --threshold 0.15 step.png | samples >lines
    equal "$(sort -un lines | xargs)" "0 255"
    near "$(grep -c 255 lines)" 46 3
    holds "$(edgeprob --threshold 0.15 step.png | samples | grep -c 255) > 90"
    edgeprob --depth 16 step.png | samples | awk '{ print int($1 / 257 + 0.5) }' | cmp - <(edgeprob step.png | samples)
}

test_threads_share_one_image_and_change_nothing() {
    draw 30 30 '(x > y) * 150 + 40 * noise' | pnmtile 210 150 >a.pgm
    edgeprob -j 1 --depth 16 a.pgm | cmp - <(edgeprob -j 3 --depth 16 a.pgm)
    pixlabel -j 1 --prob 0 --depth 16 a.pgm | cmp - <(pixlabel -j 3 --prob 0 --depth 16 a.pgm)
}

test_bad_models() {
    png 4 4 0 >a.png
    local model=$ROOT/lib/models/edges-hist.model
    edgeprob -m "$model" a.png | cmp - <(edgeprob -m hist a.png)
    head -c 900 "$model" >cut.model
    exits 1 'cut.model: .*truncated' edgeprob -m cut.model a.png
    { head -c 8 "$model" && printf '\011' && tail -c +10 "$model"; } >new.model
    exits 1 'new.model: .*format 9, newer' edgeprob -m new.model a.png
    { head -c 900 "$model" && printf oops && tail -c +905 "$model"; } >hurt.model
    exits 1 'hurt.model: .*damaged' edgeprob -m hurt.model a.png
    exits 1 'not a model' edgeprob -m a.png a.png
    exits 1 'model of labels' edgeprob -m "$ROOT/lib/models/outdoor-hist.model" a.png
    exits 1 'nor a built-in' edgeprob -m hits a.png
}

run_tests "$@"
