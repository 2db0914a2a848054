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

test_odd_names() {
    local name names=('a b' $'tab\t' $'two\nlines' 'été' '-dash' '100%s' '"q",' 'back\slash ')
    mkdir -- -in
    for name in "${names[@]}"; do png 3 3 x >"./-in/$name.png"; done
    pixfeat -O -out row -- -in
    printf '%s\0' ./-in/* | pixfeat -O 'the list' --files-from - row
    (cd ./-in && pixfeat -O ../operands row -- *)
    for name in "${names[@]}"; do [[ -s "./-out/$name.png" && -s "the list/$name.png" && -s "operands/$name.png" ]]; done
    equal "$(pixscore -- -in -in | cell accuracy value)" 1
    pixlabel -m hist --areas ./-in >areas
    grep -qF '"./-in/""q"",.png"' areas
}

test_lists_as_spreadsheets_and_windows_save_them() {
    folder
    mv in/10.png 'in/10, "x".png'
    cp in/2.jpg 'spaced '
    printf '%s\r' ' in\2.jpg ' ',,' '"in/10, ""x"".png";' '"in\deep"' 'spaced ' >list
    pixfeat row --files-from list | cmp - <(pixfeat row in in/2.jpg)
    exits 1 'UTF-16' pixfeat row --files-from <(iconv -t UTF-16 list)
    equal "$(pixlabel --areas --files-from /dev/null | cut -f 1,2 | xargs)" "file sky"
}

test_folders_as_people_have_them() {
    folder
    pixfeat row in >expected
    mkdir in/@eaDir in/empty
    cp in/2.jpg in/@eaDir
    mv in/2.jpg in/2.JPG
    mv in/10.png 10.png
    ln -s ../10.png in/10
    ln -s .. in/deep/up
    ln -s nowhere in/link
    mkfifo in/pipe.png
    pixfeat row in | cmp - expected
    exits 1 'in/empty: holds no images' pixfeat row in/empty in
    cmp stdout expected
    exits 1 'in/empty: holds no images' pixfeat row in/empty
    ln -s nowhere in/lost.png
    ln -s loop in/loop
    exits 1 'in/lost.png: No such file' pixfeat row in
    grep -q 'in/loop: Too many levels' stderr
    cmp stdout expected
}

test_a_batch_beside_its_inputs_resumes() {
    mkdir in
    for i in 1 2 3; do draw 3 3 x >in/$i.pgm; done
    pixfeat row -O in --shard 1/2 in
    pixfeat row -O in --skip-existing --shard 2/2 in
    equal "$(cd in && echo *.png)" "1.png 2.png 3.png"
    pixfeat row -O in --skip-existing in
    exits 1 'both be written' pixfeat row -O out --skip-existing in
}

test_a_page_never_takes_the_name_of_a_file() {
    png 2 2 0 >a-2.png
    cat a-2.png a-2.png >a.png
    exits 1 'a.png and a-2.png would both be written' pixfeat row -O out a.png a-2.png
}

test_bad_usage() {
    exits 2 'needs the name of a folder' pixfeat row -O ''
    exits 2 'not to both' pixfeat row -O a -o b
    exits 2 'takes one filter' pixfeat row,row -O a
    exits 1 'Not a directory' pixfeat row -O /dev/null/a < <(png 1 1 0)
}

test_a_write_error_is_an_error() {
    folder
    exits 1 '^pixfeat: /dev/full: No space' pixfeat gradient -j 1 -o /dev/full in
    equal "$(wc -l <stderr)" 1
    exits 1 'No space' pixfeat gradient -o /dev/full in
}

run_tests "$@"
