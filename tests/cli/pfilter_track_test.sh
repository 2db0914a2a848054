#!/bin/bash
# shellcheck source=tests/cli/harness.sh
. "$(dirname "$0")/harness.sh"

# frame N: a grey 128x96 frame. One square moves 3 pixels right a frame from 65,42, and one 2 down from 10,10.
frame() {
    awk -v n="$1" 'BEGIN {
        print "P5 128 96 255"
        for (y = 0; y < 96; y++)
            for (x = 0; x < 128; x++) {
                u = x - 62 - 3 * n; v = y - 8 - 2 * n
                if (u >= 0 && u < 32 && y >= 42 && y < 74) printf "%s", (int(u / 8) + int(y / 8)) % 2 ? "~" : "d"
                else printf "%s", (x >= 10 && x < 26 && v >= 0 && v < 16 ? "z" : "!")
            }
    }'
}

frames() {
    for n in $(seq "$1"); do frame "$n"; done
}

test_grey_frames_and_a_fractional_box() {
    frames 8 | pfilter -s 1 --track 64.7,41.7,32.6,32.6 >out
    equal "$(head -n 2 out)" $'frame\tid\tx\ty\tw\th\tconfidence\n1\t1\t64.7\t41.7\t32.6\t32.6\t1'
    near "$(cell 8 x out)" 85.7 1
    near "$(cell 8 y out)" 41.7 1
    holds "$(cell 8 confidence out) > 0.8"
}

test_objects_start_at_their_own_frames() {
    frames 5 | pfilter -s 1 --track 10,14,16,16@3 --track 65,42,32,32 >out
    equal "$(cut -f 1,2 out | tr '\t\n' ': ')" 'frame:id 1:2 2:2 3:1 3:2 4:1 4:2 5:1 5:2 '
    near "$(cell 5 y out | head -n 1)" 18 1
}

test_every_source_and_thread_count_gives_the_same_bytes() {
    mkdir video
    for n in 1 2 3; do frame $n >video/$((n + 8)).pgm; done
    printf 'video/%d.pgm\n' 9 10 11 >list
    set -- -s 1 --track 65,42,32,32 --track 10,10,16,16
    frames 3 | pfilter "$@" -j 1 --draw one.pngs >one
    pfilter "$@" -j 4 --draw four.pngs video | cmp - one
    cmp one.pngs four.pngs
    pfilter "$@" --files-from list | cmp - one
}

test_drawings_are_a_stream_of_frames() {
    frames 3 | pfilter -s 1 --track 65,42,32,32 --draw - -o rows >drawn
    equal "$(wc -l <rows)" 4
    # The id's tab, above the box, was plain background: it can only be followed if it was drawn.
    pfilter -s 1 --track 65,28,10,14 <drawn >out
    near "$(cell 3 x out)" 71 1.5
    exits 2 'needs -o' pfilter --track 1,1,5,5 --draw -
}

test_a_row_does_not_wait_for_the_next_frame() {
    mkfifo in out
    for threads in 1 2; do
        pfilter -j $threads --track 65,42,32,32 <in >out &
        exec 3>in 4<out
        frame 1 >&3
        read -r -t 20 _ <&4
        read -r -t 20 _ <&4
        frame 2 >&3
        read -r -t 20 number _ <&4
        equal "$number" 2
        exec 3>&- 4<&-
        wait $!
    done
}

test_bad_boxes_are_named() {
    frame 1 >one.pgm
    exits 2 'is not X,Y,W,H' pfilter --track 1,2,3 one.pgm
    exits 2 'is not X,Y,W,H' pfilter --track 1,2,nan,4 one.pgm
    exits 2 'at least 1 pixel' pfilter --track 1,2,0,4 one.pgm
    exits 2 'counted from 1' pfilter --track 1,2,3,4@0 one.pgm
    exits 2 'outside the frame, which is 128x96' pfilter --track 130,2,10,10 one.pgm
    exits 2 'options for tables' pfilter --smooth --track 1,2,3,4 one.pgm
    exits 1 'object 2 starts at frame 5' pfilter --track 1,2,9,9 --track 1,2,9,9@5 one.pgm
    equal "$(wc -l <stdout)" 2
}

test_a_bad_frame_is_named_after_the_rows_before_it() {
    frame 1 >one.pgm
    printf 'P5 2 2 255\nabcd' >small.pgm
    head -c 500 one.pgm >cut.pgm
    exits 1 'small.pgm: this frame is 2x2' pfilter --track 65,42,32,32 one.pgm small.pgm
    equal "$(wc -l <stdout)" 2
    exits 1 'cut.pgm' pfilter --track 65,42,32,32 --draw drawn one.pgm cut.pgm
    [[ ! -e drawn ]]
    exits 1 'standard input' pfilter --track 65,42,32,32
}

run_tests "$@"
