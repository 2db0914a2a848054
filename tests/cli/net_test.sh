#!/bin/bash
# shellcheck source=tests/cli/harness.sh
. "$(dirname "$0")/harness.sh"
# shellcheck source=tests/cli/images.sh
. "$ROOT/tests/cli/images.sh"

halves() {
    png 32 24 '60 + 100 * (x >= 16) + 30 * noise' >a.png
    draw 32 24 'x >= 16' | pamtopng >labels.png
    draw 32 24 '255 * (x == 16)' | pamtopng >edges.png
}

test_the_default_learner_repeats_at_any_number_of_threads() {
    halves
    pixtrain -s 1 -j 1 --steps 30 -o one a.png labels.png
    pixtrain -s 1 -j 3 --steps 30 -o three a.png labels.png
    cmp one three
    equal "$(pixtrain --dump one | cell 1 kind)" conv4x4
    pixlabel -m one a.png >result.png
    holds "$(pixscore result.png labels.png | cell accuracy value) > 0.95"
}

test_an_interrupted_run_leaves_a_checkpoint_that_no_other_run_replaces() {
    halves
    pixtrain -j 1 --steps 1e5 --checkpoint-every 1 -o m a.png labels.png &
    local pid=$!
    while [[ ! -e m.checkpoint ]] && kill -0 $pid; do sleep 0.02; done
    kill $pid
    wait $pid || true
    [[ ! -e m ]]
    cp m.checkpoint kept
    exits 1 'm.checkpoint: .* other data, options or seed' pixtrain --steps 2 -o m a.png labels.png
    cmp m.checkpoint kept
    truncate -s 1000 m.checkpoint
    exits 1 'm.checkpoint: .* damaged' pixtrain --steps 1e5 -o m a.png labels.png
}

test_an_edge_net_finds_the_line_that_it_was_taught() {
    halves
    pixtrain -s 1 -j 1 --edges --scales 2 --steps 30 -o m a.png edges.png
    edgeprob -m m --threshold 0.25 a.png | pngtopam | pamdepth 255 >found.pgm
    holds "$(pamcut -left 15 -width 3 found.pgm | pamsumm -mean -brief) > 150"
    equal "$(pamcut -left 0 -width 12 found.pgm | pamsumm -max -brief)" 0
}

test_favour_multiplies_the_odds_of_a_class() {
    halves
    printf '0 dark\n1 a=b\n' >classes
    pixtrain -s 1 --steps 1 --classes classes -o plain a.png labels.png
    pixtrain -s 1 --steps 1 --classes classes --favour a=b=3 -o favoured a.png labels.png
    near "$(pixlabel -m plain --prob a=b a.png | pngtopam | pamdepth 255 | pamsumm -mean -brief)" 127.5 4
    near "$(pixlabel -m favoured --prob a=b a.png | pngtopam | pamdepth 255 | pamsumm -mean -brief)" 191 4
    exits 2 "no class 'light'" pixtrain --favour light=2 -o n a.png labels.png
    exits 2 'not CLASS=FACTOR' pixtrain --favour 1 -o n a.png labels.png
    exits 2 'favour: 0 is too small' pixtrain --favour 1=0 -o n a.png labels.png
}

test_an_adapted_net_sees_scenes_up_to_twice_as_large() {
    halves
    pngtopam a.png | pgmtoppm orange >scene.ppm
    pixtrain --steps 1 --row yes --size 10 -o m scene.ppm labels.png
    pixtrain -v --steps 1 --row yes --from m -o n scene.ppm labels.png 2>log
    grep -q 'with --size 20 ' log
    pixtrain -v --steps 1 --row yes --from n -o m scene.ppm labels.png 2>log
    grep -q 'with --size 28 ' log
}

test_options_that_cannot_apply_are_refused() {
    halves
    pixtrain --steps 1 -o m a.png labels.png
    exits 2 'for --method net' pixtrain --method hist --steps 5 -o n a.png labels.png
    exits 2 'scales is for --edges' pixtrain --scales 2 -o n a.png labels.png
    exits 2 'without --keep-calibration' pixtrain --edges --from net --scales 1 --keep-calibration -o n a.png labels.png
    exits 2 'capacity cannot change' pixtrain --from m --capacity large -o n a.png labels.png
    exits 2 'row cannot change' pixtrain --from m --row yes -o n a.png labels.png
    exits 2 'only from another net' pixtrain --method net --from hist -o n a.png labels.png
}

run_tests "$@"
