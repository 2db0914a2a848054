#!/bin/bash
# The manual and the demo say what the tools do.
# shellcheck source=tests/cli/harness.sh
. "$(dirname "$0")/harness.sh"
# shellcheck source=tests/cli/images.sh
. "$ROOT/tests/cli/images.sh"
# shellcheck source=tests/cli/pages.sh
. "$ROOT/tests/cli/pages.sh"

run_examples() {
    blocks "$1" EXAMPLES >examples.sh
    [[ -s examples.sh ]] || fail "$1 has no example to run"
    cp -r "$ROOT"/man/examples/* .
    scenes
    bash -ex -o pipefail examples.sh >output 2>trace || fail "$1: status $?: $(tail -n 12 trace)"
}

# A test for each tool's page, and for each other page that has examples.
for page in "$ROOT"/man/*.[157]; do
    if [[ $page == *.1 ]] || grep -q '^\.Sh EXAMPLES' "$page"; then
        page=${page##*/}
        eval "test_examples_of_${page//[-.]/_}() { run_examples $page; }"
    fi
done

test_each_option_is_in_its_page() {
    local source tool option
    for source in "$ROOT"/cmd/*.c; do
        tool=$(basename "$source" .c)
        "$tool" --help | sed -nE 's/^  (-(.), |    )-(-[a-z0-9-]+).*/\2 \3/p' | xargs -n 1 >options
        grep -qx -- -help options
        grep -E '^\.(It )?Fl ' "$ROOT/man/$tool.1" | tr ' ' '\n' >documented
        while read -r option; do
            grep -qxF -- "$option" documented || fail "$tool.1 lacks -$option"
        done <options
    done
}

test_each_page_that_is_referred_to_exists() {
    local name section
    sed -nE 's/^\..*Xr ((libmc|mc|pix|edge|rej|mh|pf)[a-z-]*) ([1357]).*/\1 \3/p' "$ROOT"/man/*.[1357] | sort -u >references
    [[ -s references ]]
    while read -r name section; do
        [[ -e $ROOT/man/$name.$section ]] || fail "there is no $name.$section"
    done <references
}

# listed SECTION: the names that head the items of that section of the language's page.
listed() {
    sed -n "/^\.Sh $1/,/^\.Sh /s/^\.It Li //p" "$ROOT/man/mcvision-programs.5" | sed 's/ Ta .*//; s/([^)]*)//g' |
        grep -oE '[A-Za-z][A-Za-z0-9_]*' | sort -u
}

test_each_function_is_in_the_language_page() {
    sed -nE 's/^(VECTOR|SCALAR)\([A-Z0-9_]+, "([A-Za-z][A-Za-z0-9_]*)".*/\2/p; s/^    \{"([A-Za-z][A-Za-z0-9_]*)", [0-9].*/\1/p' \
        "$ROOT"/lib/lang/{operations.def.h,formula.c} | grep -vx neg | sort -u >functions
    holds "$(wc -l <functions) > 50"
    equal "$(listed FUNCTIONS | comm -13 - functions)" ""
}

test_the_language_page_lists_exactly_the_distributions() {
    sed -nE 's/^    \{"([a-z0-9_]+)", \{\{.*/\1/p' "$ROOT/lib/lang/distribution_table.c" | sort >distributions
    holds "$(wc -l <distributions) > 20"
    listed DISTRIBUTIONS | diff - distributions
}

test_the_demo_shows_right_answers() {
    "$ROOT/man/examples/demo.sh" "a folder" >shown
    near "$(awk '$1 == "integral" { print $2; exit }' shown)" 18.85 0.02
    near "$(awk '$1 == "x" { print $2 }' shown)" 3 0.03
    near "$(awk '$1 == "b" { print $2 }' shown)" 2 0.2
    near "$(awk '$3 == 21 { print $1 }' shown)" 14 1.5
    grep -qF "The pictures are in $PWD/a folder" shown
    for picture in edges labels overlay; do
        pngtopam "a folder/$picture.png" >decoded
        equal "$(pamfile -size decoded)" "288 216"
    done
}

run_tests "$@"
