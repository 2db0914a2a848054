#!/bin/bash
# What `make install` and `make dist` give a user.
# shellcheck source=tests/cli/harness.sh
. "$(dirname "$0")/harness.sh"
# shellcheck source=tests/cli/pages.sh
. "$ROOT/tests/cli/pages.sh"

BUILT=$(dirname "$(dirname "$(command -v mcint)")")
BUILT=${BUILT#"$ROOT"/}
TOOLS=$(basename -s .c "$ROOT"/cmd/*.c)

# The tools under test are installed as they are, with nothing rebuilt.
run_make() {
    env -u MAKEFLAGS make -s -C "$ROOT" BUILD="$BUILT" -o all -o "$BUILT/libmcvision.a" "$@" >made
}

install_here() {
    run_make install PREFIX="$PWD/usr"
    PATH=$PWD/usr/bin:$PATH
}

test_a_staged_install_is_whole_and_is_removed_again() {
    local tool file
    (umask 077 && run_make install PREFIX=/opt/mc DESTDIR="$PWD/a stage")
    for tool in $TOOLS; do
        "a stage/opt/mc/bin/$tool" --version >version
        for file in "man/man1/$tool.1" "bash-completion/completions/$tool" "zsh/site-functions/_$tool" \
            "fish/vendor_completions.d/$tool.fish"; do
            [[ -s "a stage/opt/mc/share/$file" ]]
        done
    done
    diff -r "$ROOT/man/examples" "a stage/opt/mc/share/doc/mcvision/examples"
    [[ -x "a stage/opt/mc/share/doc/mcvision/examples/demo.sh" ]]
    equal "$(find "a stage" ! -perm -444)" ""
    grep -qx libdir=/opt/mc/lib "a stage/opt/mc/lib/pkgconfig/mcvision.pc"
    touch "a stage/opt/mc/bin/other"
    run_make uninstall PREFIX=/opt/mc DESTDIR="$PWD/a stage"
    equal "$(find "a stage" -type f -o -name '*mcvision*')" "a stage/opt/mc/bin/other"
}

test_the_program_in_the_manual_builds_and_integrates() {
    local flags language
    install_here
    blocks libmcvision.3 EXAMPLES | tee integrate.c | cmp - "$ROOT/man/examples/integrate.c"
    read -ra flags < <(PKG_CONFIG_PATH=usr/lib/pkgconfig pkg-config --cflags --libs mcvision)
    cc -std=c99 -Wall -Wextra -pedantic -Werror integrate.c "${flags[@]}"
    ./a.out >answer
    near "$(cut -d ' ' -f 1 answer)" 1.7724539 1e-5
    near "$(cut -d ' ' -f 6 answer)" 0.5 1e-4
    for language in c c++; do
        echo '#include <mcvision.h>' | cc -x $language -pedantic -Werror -fsyntax-only "${flags[0]}" -
    done
}

test_apropos_finds_each_tool() {
    local tool
    install_here
    export MANPATH=$PWD/usr/share/man
    mandb -q "$MANPATH"
    apropos . >index
    for tool in $TOOLS mcvision libmcvision; do
        grep -Eq "^$tool \([137]\) +- [a-zA-Z]+,? " index || fail "apropos lacks $tool"
    done
    apropos mcv_integral_of >found
    grep -q "from C" found
    apropos integrate >found
    grep -q ^mcint found
    man mcint >page
    grep -q '^EXIT STATUS' page
}

# offers COMMAND: checks what `COMMAND LINE` prints for the Tab key at the end of LINE.
offers() {
    mkdir folder
    touch 'file one.mcv'
    equal "$($1 'mcint --meth')" --method
    equal "$($1 'mcint --method ve')" vegas
    equal "$($1 'pfilter --resample s' | sort | xargs)" "stratified systematic"
    equal "$($1 'mcint -f fi')" "file one.mcv"
    equal "$($1 'mcstat fi')" "file one.mcv"
    equal "$($1 'edgeprob -O f')" folder
    equal "$($1 'pixlabel -m stre')" street
    equal "$($1 'mcint --tol f')" ""
}

tab_in_bash() {
    trap - ERR
    read -ra COMP_WORDS <<<"$1"
    COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
    # shellcheck source=/dev/null
    . "usr/share/bash-completion/completions/${COMP_WORDS[0]}"
    "_${COMP_WORDS[0]}" "${COMP_WORDS[0]}" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
    printf '%s\n' "${COMPREPLY[@]}"
}

tab_in_fish() {
    # shellcheck disable=SC2016 # These are fish's variables.
    HOME=$PWD/usr fish --no-config -c 'set fish_complete_path usr/share/fish/vendor_completions.d; complete -C $argv' "$1" |
        cut -f 1 | sed 's|/$||'
}

tab_in_zsh() {
    HOME=$PWD/usr zsh -f "$ROOT/tests/cli/press_tab.zsh" usr/share/zsh/site-functions "$1"
}

test_bash_completes() { install_here && offers tab_in_bash; }
test_fish_completes() { install_here && offers tab_in_fish; }
test_zsh_completes() { install_here && offers tab_in_zsh; }

test_each_option_is_completed() {
    local tool option file
    install_here
    for tool in $TOOLS; do
        "$tool" --help | sed -nE 's/^  (-., |    )--([a-z0-9-]+).*/\2/p' | sort >options
        for file in "bash-completion/completions/$tool" "zsh/site-functions/_$tool" "fish/vendor_completions.d/$tool.fish"; do
            option=$(grep -oE -- '(--| -l )[a-z0-9-]+' "usr/share/$file" | sed -E 's/^(--| -l )//' | sort -u | comm -23 options -)
            equal "$file: $option" "$file: "
        done
    done
}

test_the_tarball_holds_the_source_and_one_version() {
    local version
    version=$(mcint --version | cut -d ' ' -f 3)
    run_make dist BUILD="$PWD"
    tar -xzf "mcvision-$version.tar.gz"
    diff -r -x build -x '.git*' -x '*~' "$ROOT/lib" "mcvision-$version/lib"
    env -u MAKEFLAGS make -C "mcvision-$version" --dry-run all dist lint >plan
    grep -qF "mcvision ($version)" <(head -n 1 "mcvision-$version/debian/changelog")
}

needs mandb test_apropos_finds_each_tool
needs fish test_fish_completes
needs zsh test_zsh_completes
run_tests "$@"
