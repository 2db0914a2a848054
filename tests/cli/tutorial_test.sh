#!/bin/bash
# Each example of the tutorial passes its own checks, and the page shows it as it is.
# shellcheck source=tests/cli/harness.sh
. "$(dirname "$0")/harness.sh"

PAGE=$ROOT/man/mcvision-tutorial.7

run_example() {
    local picture
    "$ROOT/man/examples/$1" >checks 2>messages || fail "$1: status $?: $(tail -n 5 messages)"
    grep -q '^ok: ' checks
    ! grep FAILED messages || fail "$1 went on after a check failed"
    for picture in *.png; do
        [[ ! -e $picture ]] || pngtopam "$picture" >decoded
    done
    if grep -q ffmpeg "$ROOT/man/examples/$1" && command -v ffmpeg >/dev/null; then
        holds "$(ffmpeg -v error -i "${1%.sh}.mp4" -f framecrc - | grep -c '^0,') >= 15"
    fi
}

while read -r script; do
    script=${script##*/}
    eval "test_${script%.sh}() { run_example $script; }"
done < <(grep -l '^\. .*/helpers.sh' "$ROOT"/man/examples/*.sh)

test_the_page_quotes_every_example_as_it_is() {
    "$ROOT/man/quote-examples.sh" | diff "$PAGE" - || fail "the page is stale: see man/quote-examples.sh"
    sed -n 's/^\.\\" quote //p' "$PAGE" | sort -u >quoted
    (cd "$ROOT/man/examples" && grep -l '^\. .*/helpers.sh' -- *.sh) | diff - quoted
}

test_the_page_reads_back_as_the_script() {
    command -v mandoc >/dev/null || return 0
    mandoc -Tascii "$PAGE" | sed 's/.\x08//g; s/^ *//' >page
    while read -r script; do
        sed '1,/^$/d; /^#/d; /^$/d; s/^ *//' "$ROOT/man/examples/$script"
    done < <(sed -n 's/^\.\\" quote //p' "$PAGE" | uniq) >lines
    holds "$(wc -l <lines) > 200"
    ! grep -vxFf page lines || fail "the page garbles those lines"
}

test_the_checks_can_fail() {
    check() { printf 'name\tx\na\t1\nb\tNA\n' | bash -c ". '$ROOT/man/examples/helpers.sh'; $1"; }
    equal "$(check 'expect a:x "pi / 3" 0.05')" "ok: a:x is 1, and should be 1.0472"
    exits 1 'x is 1, and should be 1.047' check 'expect x "pi / 3" 0.04'
    exits 1 'b:x is NA' check 'expect b:x 0 1'
    exits 1 'no c:x' check 'expect c:x 1 1'
    exits 1 'no y' check 'expect y 1 1'
    exits 1 'FAILED: 1 > 2' check 'holds "1 > 2"'
    exits 1 'status 0, not 3' check 'untrusted true'
}

run_tests "$@"
