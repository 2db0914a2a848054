#!/bin/bash
# Each tool gives the same bytes on one thread and on four, for jobs just large enough to use them.
# `make check-threads` runs this under ThreadSanitizer.
# shellcheck source=tests/cli/harness.sh
. "$(dirname "$0")/harness.sh"
# shellcheck source=tests/faults/jobs.sh
. "$ROOT/tests/faults/jobs.sh"

# The OpenMP runtime is not instrumented. Its tool Archer tells the sanitizer how it synchronises.
export TSAN_OPTIONS=ignore_noninstrumented_modules=1:exitcode=99

same() {
    "$1" -q -j 1 "${@:2}" >one
    "$1" -q -j 4 "${@:2}" >four
    [[ -s one ]]
    cmp one four
}

make_draws() {
    rejsample -s 1 -n 6e4 'exp(-x^2 - y^2)' x=-3:3 y=-3:3 >draws.tsv
}

make_images() {
    make_inputs
    pngtopam images/1.png | pamscale 24 >large.pgm
}

test_mcint() {
    make_draws
    seq 12 | sed '1i c' >constants.tsv
    same mcint -s 1 -n 3e5 --tol 0 'x^2 + y^2 < 1; out r = x^2' x=-1:1 y=-1:1
    same mcint -s 1 -n 3e5 --tol 0 'prod(x^-0.5) * (sum(x) < 1)' 'x[4]=0:1'
    same mcint -s 1 --tol 1e-2 --each constants.tsv 'var x ~ gamma(c, 1); x'
    same mcint -s 1 'x > y' draws.tsv
}

test_rejsample() {
    make_images
    same rejsample -s 1 -n 5e4 'exp(-x^4 + 3 * x^2)' x=-inf:inf
    same rejsample -s 1 -n 5e4 --weights 'propose x ~ normal(0, 2); exp(-x^2)' x=-inf:inf
    same rejsample -s 1 -n 5e4 --image photo.jpg
}

test_mhsample() {
    make_inputs
    same mhsample -s 1 -n 400 --warmup 200 -f line.mcv line.tsv
    same mhsample -s 1 -n 400 --warmup 200 'normal_pdf(x, -9, 1) + normal_pdf(x, 9, 1)' x=-inf:inf
    same mhsample -s 1 -n 50 --warmup 50 --maximize 'exp(-x^2)' x=-2:2
}

test_pfilter() {
    make_images
    same pfilter -s 1 -n 4e4 --smooth --quantiles 50 -f level.mcv level.tsv
    same pfilter -s 1 -n 100 --track 4,4,12,12 --track 8,8,12,12 images images
}

test_mcstat() {
    make_draws
    same mcstat draws.tsv
}

test_mcchain() {
    awk 'BEGIN { for (i = 0; i < 256; i++) for (j = 0; j < 256; j++) printf "%.10g%s", (1 + (i + j) % 2 * 2) / 512, j < 255 ? " " : "\n" }' >matrix
    same mcchain matrix
    same mcchain --steps 1000 --start 1 matrix
}

test_mcgraph() {
    make_draws
    same mcgraph draws.tsv
}

test_edgeprob() {
    make_images
    same edgeprob images truth outlines
    same edgeprob --thin large.pgm
    pamscale -width 1100 -height 600 large.pgm >tiled.pgm
    same edgeprob -m hist tiled.pgm
}

test_pixlabel() {
    make_images
    same pixlabel --areas -O maps images
    same pixlabel -s 1 -m hist --potts 1 large.pgm
    same pixlabel -s 1 -n 1 --sweeps 1 --potts 1 large.pgm
}

test_pixfeat() {
    make_images
    same pixfeat gradient:1 photo.jpg plain.ppm scan.tif scan.tif images
    same pixfeat gradient:1 large.pgm
}

test_pixscore() {
    make_images
    same pixscore truth truth
    same pixscore --edges -t 5 images outlines
}

test_pixtrain() {
    make_images
    same pixtrain -s 1 --method hist --filters gradient:1,smooth:1 --folds 2 images truth
    same pixtrain -s 1 --edges --method boost --rounds 3 --filters gradient:1,smooth:1 images outlines
    same pixtrain -s 1 --method net --capacity small --steps 2 images truth
}

run_tests "$@"
