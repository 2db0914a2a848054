#!/bin/bash
# shellcheck source=tests/cli/harness.sh
. "$(dirname "$0")/harness.sh"
# shellcheck source=tests/cli/images.sh
. "$ROOT/tests/cli/images.sh"

# Three bands of grey, and their indices.
bands() {
    png 36 24 '30 + 80 * int(x / 12) + 30 * noise' >a.png
    draw 36 24 'x / 12' >indices.pgm
    pamtopng indices.pgm >indices.png
}

# learn TRUTH [OPTION...]: the model m, and its labels for a.png.
learn() {
    pixtrain -s 1 --method hist --filters smooth:0.3 -o m "${@:2}" a.png "$1"
    pixlabel -m m a.png >labels.png
}

names() {
    pixlabel -m m --list | column name | xargs
}

# The model's labels have these shares.
shares() {
    equal "$(pixlabel -m m --areas --digits 2 a.png | tail -1 | cut -f2- | xargs)" "$1"
}

test_palette_indices_count_and_not_their_brightness() {
    bands
    # Columns of index 0 (white) from 0, of 1 (dark grey) from 12, and of 255 (black) from 30. Netpbm cannot write this.
    base64 -d <<END | gunzip >truth.png
H4sIAAAAAAACA+sM8HPn5ZLiYmBg4PX0cAkC0ipALMHBDCSXpq2vYWBgZgjwCXH9//+/goICwygYBSMSzPXyNwdSUp4ujiEVt5ITHJh6JB7YSx
j0aEmFmqzqmNXFEDF1oqJIsq4WSLWnq5/LOqeEJgADS4jgXwMAAA==
END
    learn truth.png
    shares "0.33 0.67"
}

test_black_and_white_are_two_classes() {
    bands
    png 36 24 '(x >= 24) * 255' >bytes.png
    png 36 24 '(x >= 24) * 65535' 65535 >words.png
    png 36 24 'x >= 24' 1 >bits.png
    pngtopam bytes.png | ppmtoppm | pamtopng >rgb.png
    printf '0 cell\n1 wall\n' >classes
    for truth in bytes words bits rgb; do
        learn $truth.png
        shares "0.67 0.33"
        learn $truth.png --classes classes
        shares "0.67 0.33"
    done
}

test_a_fringe_is_named_unless_it_is_listed() {
    bands
    png 36 24 'x < 12 ? 0 : x < 24 ? 127 : 255' >fringe.png
    exits 1 'fringe.png: holds 127' pixtrain -o m a.png fringe.png
    png 36 24 'x < 12 ? 0 : x < 24 ? 256 * noise : 255' >smooth.png
    exits 1 'smooth.png: holds' pixtrain -o m a.png smooth.png
    draw 36 24 'x < 18 ? 0 : x > 18 ? 2 : 1' >blend.pgm
    paint blend.pgm '255 0 0' '128 0 127' '0 0 255' | pamtopng >blend.png
    exits 1 'blend.png: holds #80007f' pixtrain -o m a.png blend.png
    printf '\357\273\277# mine\r\n255 light part\r\n7 none\r\n0,dark,#102030\r\n127\tdark\r\n' >classes
    learn fringe.png --classes classes 2>warning
    grep -q 'none has no examples' warning
    equal "$(names)" "light part none dark"
    shares "0.33 0 0.67"
    exits 1 'indices.png: holds 1, which classes does not list' pixtrain --classes classes -o m a.png indices.png
}

test_colours_are_sorted_or_listed() {
    bands
    paint indices.pgm '255 0 0' '0 0 255' '0 200 0' | pamtopng >truth.png
    learn truth.png
    equal "$(names)" "#0000ff #00c800 #ff0000"
    equal "$(pixscore labels.png truth.png | cell accuracy value)" 1
    draw 36 24 'x < 4 && y < 4 ? 1 : x < 18 ? 0 : 2' >patch.pgm
    paint patch.pgm '0 0 0' '64 64 0' '128 128 0' | pamtopng >patch.png
    equal "$(pixscore patch.png patch.png | cell 'iou[#404000]' value)" 1
    printf '0 red #ff0000\n1 blue #0000FF\n2 green #00c800\n' >classes
    learn truth.png --classes classes
    equal "$(pixscore labels.png indices.png | cell 'iou[green]' value)" 1
}

test_scribbles() {
    bands
    png 36 24 'y == 9 && x % 12 > 1 ? 1 + (x >= 24) : 0' >scribbles.png
    learn scribbles.png --ignore 0
    shares "0 0.67 0.33"
    draw 36 24 '(y == 9) * 255' | pamstack -quiet -tupletype GRAYSCALE_ALPHA indices.pgm - | pamtopng >layer.png
    learn layer.png
    shares "0.33 0.33 0.33"
    png 36 24 'x > 9' >one.png
    exits 1 'only one class' pixtrain --ignore 0 -o m a.png one.png
}

test_sets_with_different_classes_and_stacks() {
    bands
    png 36 24 'x < 12 ? 5 : x < 24 ? 255 : 6' >other.png
    printf '0 dark\n1 middle\n2 -\n' >first
    printf '6 light\n5 dark\n' >second
    learn other.png --classes first --classes second a.png indices.png
    equal "$(names)" "dark middle light"
    shares "0.33 0.33 0.33"
    cat a.png a.png >stack
    cat <(png 36 24 255) indices.png >truths
    pixtrain -s 1 --method hist --filters smooth:0.3 -o m stack truths
    shares "0.33 0.33 0.33"
    exits 1 'stack: holds 2 images, but indices.png holds 1' pixtrain -o m stack indices.png
}

test_labellings_vote() {
    bands
    mkdir truth
    png 36 24 'x >= 12' | tee truth/a-2.png >truth/a-3.png
    png 36 24 'x >= 24' >truth/a-1.png
    learn truth
    shares "0.33 0.67"
    cp truth/a-1.png truth/a.png
    learn truth
    shares "0.67 0.33"
}

test_twelve_bits_in_sixteen() {
    png 36 24 '900 + 12 * int(x / 12) + 8 * noise' 65535 >a.png
    png 36 24 'x / 12' >truth.png
    learn truth.png
    shares "0.33 0.33 0.33"
}

test_a_turned_photo() {
    draw 4 2 '60 * x' | pnmtojpeg >plain.jpg
    {
        printf '\377\330\377\341\0\042Exif\0\0MM\0*\0\0\0\010\0\001\001\022\0\003\0\0\0\001\0\006\0\0\0\0\0\0'
        tail -c +3 plain.jpg
    } >turned.jpg
    png 4 2 'x > 1' >mask.png
    exits 1 'is 4x2, but turned.jpg is 2x4 .*EXIF' pixtrain -o m turned.jpg mask.png
    [[ ! -e m ]]
}

test_a_rare_class_is_predicted() {
    png 100 60 '(x == 40 ? 50 : 120) + 80 * noise' >a.png
    SEED=2 png 100 60 '(x == 70 ? 50 : 120) + 80 * noise' >b.png
    png 100 60 'x == 40' >a-truth.png
    png 100 60 'x == 70' >b-truth.png
    for method in hist 'boost --rounds 30'; do
        # shellcheck disable=SC2086
        pixtrain -j 1 -s 1 --method $method -o m a.png a-truth.png
        holds "$(pixlabel -m m b.png | pixscore - b-truth.png | cell 'iou[1]' value) > 0.7"
    done
}

# The class is whether two things that each say nothing agree, which no product of histograms can learn.
test_boost_finds_the_filters_that_matter() {
    draw 64 64 '(x % 32 >= 16) * 2 + (y % 32 >= 16)' >kinds.pgm
    paint kinds.pgm '60 60 60' '100 50 10' '190 190 190' '230 180 140' >a.ppm
    png 64 64 '(x % 32 >= 16) != (y % 32 >= 16)' >truth.png
    set -- -s 1 --rounds 20 --filters smooth:0.3:luma/red,texture:8 a.ppm truth.png
    pixtrain -j 1 "$@" >m
    pixtrain -j 3 "$@" | cmp - m
    holds "$(pixlabel -m m a.ppm | pixscore - truth.png | cell accuracy value) > 0.98"
    holds "$(pixtrain --dump m | awk '/^smooth/ { sum += $3 } END { print sum }') > 0.9"
}

test_boost_adapts_a_model_to_a_new_class() {
    bands
    printf '0 dark\n1 light\n2 light\n' >old
    printf '2 bright\n1 light\n0 dark\n' >new
    learn indices.png --classes old
    pixtrain -s 1 --from m --rounds 40 --filters smooth:0.3 --classes new -o adapted a.png indices.png
    holds "$(pixlabel -m adapted a.png | pixscore --classes new - indices.png | cell accuracy value) > 0.95"
    pixtrain --from adapted --rounds 1 -o m a.png indices.png
    equal "$(names)" "bright light dark"
}

test_the_dump_of_hist_holds_probabilities() {
    bands
    learn indices.png
    pixtrain --dump m >dump
    near "$(column likelihood dump | mean)" 0.015625 1e-5
    near "$(column prior dump | mean)" 0.3333 1e-4
}

# In one group light is class 1, and in the other class 0.
test_folds_keep_groups_together() {
    mkdir images truth
    for name in 1_p 2_q 3_p 4_q; do
        png 20 10 '(x > 9) * 200' >images/$name.png
        png 20 10 "(x > 9) == (\"$name\" ~ /p/)" >truth/$name.png
    done
    set -- -s 1 --method hist --filters smooth:0.3 --group '_(.)' images truth
    equal "$(pixtrain --folds 2 -o m "$@" | grep $'^mean\taccuracy' | xargs)" "mean accuracy 1 0"
    [[ -s m ]]
    exits 2 '3 folds need' pixtrain --folds 3 "$@"
}

# Three of the four drawings leave the step out.
test_recalibration_follows_the_drawings() {
    mkdir truth
    png 40 400 "(x >= 20) * 150 + 50" >a.png
    png 40 400 "(x == 20) * 255" >truth/a-1.png
    png 40 400 0 | tee truth/a-2.png truth/a-3.png >truth/a-4.png
    pixtrain --edges --from boost --recalibrate -o m a.png truth
    near "$(edgeprob -m m a.png | samples | sed -n 8021p)" 64 12
    pixtrain --edges --from m --keep-calibration --rounds 1 -o kept a.png truth/a-1.png
    near "$(edgeprob -m kept a.png | samples | sed -n 8021p)" 64 24
    pixtrain --edges --from m --rounds 1 -o fitted a.png truth/a-1.png
    holds "$(edgeprob -m fitted a.png | samples | sed -n 8021p) > 200"
    exits 2 'needs --edges and --from' pixtrain --edges --keep-calibration -o n a.png truth
}

test_edges_are_learned_and_validated() {
    mkdir images truth
    for n in 1 2; do
        SEED=$n png 140 140 "(x > 40 * $n) * 100 + 60 * noise" >images/$n.png
        png 140 140 "(x == 40 * $n) * 255" >truth/$n-1.png
    done
    pixtrain -s 1 --edges --method hist --filters gradient:1/2 --folds 2 images truth >scores
    holds "$(grep $'^mean\tods' scores | cut -f4) > 0.9"
}

run_tests "$@"
