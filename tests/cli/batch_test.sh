#!/bin/bash
# shellcheck source=tests/cli/harness.sh
. "$(dirname "$0")/harness.sh"
# shellcheck source=tests/cli/images.sh
. "$ROOT/tests/cli/images.sh"

# The batches that edgeprob, pixlabel and pixfeat share.

folder() {
    mkdir -p in/deep
    png 30 20 '200 * noise' >in/10.png
    draw 9 41 '5 * y' | pnmtojpeg >in/2.jpg
    draw 17 17 '(x > y) * 99' >in/deep/a.b.pgm
    echo notes >in/README
    echo junk >in/._2.jpg
}

test_a_batch_gives_the_bytes_of_single_runs() {
    folder
    for tool in edgeprob pixlabel; do
        $tool -j 1 -O one in
        $tool -j 8 -O eight in/
        diff -r one eight
        equal "$(cd one && find . -type f | sort | xargs)" "./10.png ./2.png ./deep/a.b.png"
        $tool <in/2.jpg | cmp - one/2.png
        cat one/2.png one/10.png one/deep/a.b.png >stream
        $tool -j 3 in | cmp - stream
    done
}

test_pipes_lists_and_shards() {
    folder
    pixfeat gradient in >stream
    cat in/2.jpg in/10.png in/deep/a.b.pgm | pixfeat gradient | cmp - stream
    printf '\357\273\277in/2.jpg\r\n\r\nin/10.png\r\nin/deep' | pixfeat gradient --files-from - | cmp - stream
    printf '%s\0' in/2.jpg in/10.png in/deep | pixfeat gradient --files-from - | cmp - stream
    for k in 1 2 3 4; do pixfeat gradient --shard $k/4 in; done | cmp - stream
    pixfeat gradient -O stack --shard 2/2 stream
    equal "$(ls stack)" stream-2.png
}

test_a_bad_file_is_named_and_skipped() {
    folder
    head -c 100 in/10.png >in/3.png
    : >in/4.jpg
    exits 1 'in/3.png: truncated PNG' pixfeat gradient -O out in missing.png
    grep -q 'in/4.jpg: is empty' stderr
    grep -q 'missing.png: No such file' stderr
    equal "$(find out -type f | wc -l)" 3
    exits 1 truncated pixfeat gradient -o kept.png in
    equal "$(count_pngs <kept.png)" 3
    exits 1 'README: not a PNG' pixfeat gradient -o kept.png in/README
    equal "$(count_pngs <kept.png)" 3
}

test_skip_existing_resumes() {
    folder
    mkdir in/out
    echo earlier >in/out/2.png
    pixfeat gradient -O in/out --skip-existing --shard 1/2 in
    equal "$(cd in/out && find . -type f | sort | xargs)" "./2.png ./deep/a.b.png"
    equal "$(cat in/out/2.png)" earlier
    exits 2 'needs --output-dir' pixfeat gradient --skip-existing in
}

test_inputs_are_never_overwritten() {
    folder
    cp in/10.png copy.png
    exits 1 'is an input' pixfeat gradient -O in in
    exits 1 'is an input' pixfeat gradient -O in --skip-existing in/10.png
    exits 1 'is an input' pixfeat gradient -o in/10.png in/2.jpg in/10.png
    cmp in/10.png copy.png
    cp copy.png in/2.png
    exits 1 'both be written to out/2.png' pixfeat gradient -O out in
    [[ ! -e out ]]
}

test_a_write_error_is_an_error() {
    folder
    exits 1 'No space' pixfeat gradient -o /dev/full in
}

run_tests "$@"
