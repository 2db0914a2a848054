# shellcheck shell=bash
# Sourced by each *_test.sh, which defines functions named test_* and ends with `run_tests "$@"`.
# Each test runs in an empty folder of its own, and fails at its first command that does. The tools are on PATH.

export LC_ALL=C
ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
export ROOT

fail() {
    echo "$*" >&2
    exit 1
}

# near VALUE EXPECTED TOLERANCE
near() {
    awk -v value="$1" -v expected="$2" -v tolerance="$3" 'BEGIN {
        if (value !~ /^-?[0-9.]+(e[-+]?[0-9]+)?$/) exit 1
        exit !(value - expected <= tolerance + 0 && expected - value <= tolerance + 0) }' ||
        fail "got '$1', expected $2 within $3"
}

# equal VALUE EXPECTED
equal() {
    [[ $1 == "$2" ]] || fail "got '$1', expected '$2'"
}

# holds CONDITION: a comparison of numbers, as awk writes it.
holds() {
    [[ ! $1 =~ NA|nan ]] && awk "BEGIN { exit !($1) }" && return
    fail "not true: $1"
}

# column NAME [FILE]: the cells under that header.
column() {
    awk -F'\t' -v name="$1" 'NR == 1 { for (i = 1; i <= NF; i++) if ($i == name) c = i; if (!c) exit 1; next }
        { print $c }' "${2:--}"
}

# cell ROW COLUMN [FILE]: the cell in the row whose first cell is ROW.
cell() {
    awk -F'\t' -v row="$1" -v name="$2" 'NR == 1 { for (i = 1; i <= NF; i++) if ($i == name) c = i }
        NR > 1 && c && $1 == row { print $c }' "${3:--}"
}

# mean: of the numbers on standard input.
mean() {
    awk '{ sum += $1 } END { printf "%.12g\n", sum / NR }'
}

# exits STATUS PATTERN COMMAND...: the command ends with STATUS, and its standard error matches the extended regular
# expression PATTERN. What it wrote is left in the files stdout and stderr.
exits() {
    local expected=$1 pattern=$2 status=0
    shift 2
    "$@" >stdout 2>stderr || status=$?
    ((status == expected)) || fail "status $status, expected $expected: $* ($(cat stderr))"
    grep -Eq -- "$pattern" stderr || fail "no '$pattern' in the message of $*: $(cat stderr)"
}

# needs COMMAND-OR-FOLDER TEST: leaves out the test, and says so, where that is missing.
needs() {
    [[ $(command -v "$1") || -d $1 ]] && return
    unset -f "$2"
    echo "skipped $2, which needs $1"
}

# run_tests [NAME...]: runs those tests, or all.
run_tests() {
    local name folder status failed=0 names=("$@")
    (($#)) || mapfile -t names < <(compgen -A function test_)
    for name in "${names[@]}"; do
        folder=$(mktemp -d)
        (
            set -eEo pipefail
            trap 'echo "line $LINENO: status $?: $BASH_COMMAND" >&2' ERR
            cd "$folder"
            "$name"
        ) </dev/null
        status=$?
        if ((status == 0)); then echo "ok $name"; else echo "not ok $name" && failed=1; fi
        rm -rf "$folder"
    done
    return $failed
}
