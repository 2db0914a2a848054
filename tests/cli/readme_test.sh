#!/bin/bash
# shellcheck source=tests/cli/harness.sh
. "$(dirname "$0")/harness.sh"
# shellcheck source=tests/cli/images.sh
. "$ROOT/tests/cli/images.sh"

test_the_examples_make_the_pictures_that_are_shown() {
    local name
    cp "$ROOT"/man/examples/*.tsv .
    scenes
    sed -n '/^.\{3\}sh$/,/^.\{3\}$/{//!p}' "$ROOT/README.md" | sed -E 's/\b(mcint|rejsample|mhsample|pfilter) /&-s 1 /' >examples.sh
    bash -e -o pipefail examples.sh >output
    near "$(cell integral estimate output | head -n 1)" 18.85 0.02
    for name in humps pairs level stipple labels; do
        pngtopam $name.png >/dev/null
    done
}

test_every_page_is_listed_and_every_link_leads_somewhere() {
    local path
    grep -oE '\]\([^)]+\)' "$ROOT/README.md" | tr -d '])(' | sort -u >links
    while read -r path; do
        [[ -e $ROOT/$path ]] || fail "the README links to $path"
    done <links
    (cd "$ROOT" && printf '%s\n' man/*.[1357]) | sort | comm -23 - links >unlisted
    equal "$(<unlisted)" ""
}

run_tests "$@"
