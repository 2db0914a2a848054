#!/bin/bash
# shellcheck source=tests/cli/harness.sh
. "$(dirname "$0")/harness.sh"
# shellcheck source=tests/cli/images.sh
. "$ROOT/tests/cli/images.sh"

test_the_default_classes() {
    equal "$(pixlabel --list | column name | xargs)" "sky vegetation road building water mountain object"
    equal "$(pixlabel --list --edges | cell 7 name)" edge
}

test_a_scene_is_labelled_sensibly() {
    scenes
    for model in "" hist; do
        pixlabel ${model:+-m $model} photo.jpg >labels.png
        holds "$(pixscore --classes classes.txt labels.png truth/1.png | cell accuracy value) > 0.8"
    done
}

test_every_model_takes_tiny_images() {
    for model in $(pixlabel --models | column name); do
        equal "$(png 1 50 'y * 5' | pixlabel -m "$model" --potts 1 | size)" "1 50"
    done
}

# A model of dark and light, and an image whose left quarter is light.
two_greys() {
    png 40 30 '(x < 10 ? 130 : 40) + 110 * noise' >a.png
    png 40 30 'x < 10' >truth.png
    printf '0 dark #000040\n1 very light #ffff00\n' >classes
    pixtrain -s 1 --method hist --filters smooth:0.3 --classes classes -o m a.png truth.png
}

test_areas_count_the_map() {
    two_greys
    mkdir in
    cp a.png in/1.png
    cp a.png $'in/two\tparts.png'
    pixlabel -m m --areas -O out in >first
    share=$(samples <out/1.png | awk 'NR % 3 == 1 { print ($1 == 255) }' | mean)
    near "$(cell in/1.png 'very light' first)" "$share" 1e-9
    near "$share" 0.25 0.06
    grep -q $'^"in/two\tparts.png"' first
    pixlabel -m m --areas -O out --skip-existing in | cmp - first
    near "$(pixlabel -m m --areas out/1.png | column 'very light')" "$share" 1e-9
    exits 1 "class 'dark'" pixlabel --areas out/1.png
}

test_names_may_follow_the_pixels() {
    local names pixels
    two_greys
    pixlabel -m m a.png >map.png
    names=$(grep -abo iTXt map.png | awk -F : '{ print $1 - 4; exit }')
    pixels=$(grep -abo IDAT map.png | awk -F : '{ print $1 - 4; exit }')
    {
        head -c "$names" map.png
        head -c -12 map.png | tail -c +$((pixels + 1))
        head -c "$pixels" map.png | tail -c +$((names + 1))
        tail -c 12 map.png
    } >moved.png
    exits 1 "class 'dark'" pixlabel --areas moved.png
    equal "$(pixlabel -m m --areas <moved.png)" "$(pixlabel -m m --areas <map.png)"
}

test_probabilities_and_overlay() {
    two_greys
    paste <(pixlabel -m m --prob dark a.png | samples) <(pixlabel -m m --prob 1 a.png | samples) >both
    holds "$(awk '{ print ($1 + $2 < 254 || $1 + $2 > 256) }' both | mean) == 0"
    equal "$(png 1 1 230 | pixlabel -m m --overlay | samples | xargs)" "243 243 115"
    exits 2 "did you mean 'dark'" pixlabel -m m --prob drak a.png
}

test_potts_removes_speckle() {
    two_greys
    holds "$(pixlabel -m m a.png | pixscore - truth.png | cell accuracy value) < 0.98"
    holds "$(pixlabel -m m --potts 2 a.png | pixscore - truth.png | cell accuracy value) > 0.995"
}

test_draws_follow_the_probabilities_and_the_seed() {
    two_greys
    near "$(pixlabel -m m -s 1 -n 100 --areas a.png | column dark | mean)" \
        "$(pixlabel -m m --prob dark a.png | samples | awk '{ print $1 / 255 }' | mean)" 0.003
    pngtopam a.png | pnmtile 200 200 >large.pgm
    pixlabel -m m -s 5 -j 1 -n 3 --sweeps 2 --potts 0.5 large.pgm >draws
    equal "$(count_pngs <draws)" 3
    pixlabel -m m -s 5 -j 4 -n 3 --sweeps 2 --potts 0.5 large.pgm | cmp - draws
    pixlabel -m m -s 6 -n 3 --sweeps 2 --potts 0.5 large.pgm >others
    [[ $(cksum <draws) != "$(cksum <others)" ]]
}

test_edges_are_the_last_class() {
    two_greys
    png 48 48 'x < 24 ? 20 : 230' | pixlabel -m m --edges --areas >areas
    near "$(column edge areas)" 0.0208 0.002
}

test_the_probability_of_an_edge_and_sixteen_bits() {
    two_greys
    pixlabel -m m --edge-model hist --prob edge --depth 16 a.png | cmp - <(edgeprob -m hist --depth 16 a.png)
    png 48 48 'x < 24 ? 20 : 230' | pixlabel -m m --edges --overlay | samples | paste - - - >colours
    near "$(grep -c $'255\t0\t255' colours)" 48 4
    exits 2 'list shows them' pixlabel -m m --prob 2 a.png
}

test_resuming_needs_label_maps() {
    two_greys
    mkdir out
    cp a.png out
    exits 1 'out/a.png: is no label map' pixlabel -m m --areas -O out --skip-existing a.png
}

run_tests "$@"
