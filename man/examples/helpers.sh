# shellcheck shell=bash
# What the examples of mcvision-tutorial(7) share. Source it in bash to type them in yourself.

export LC_ALL=C
[[ $- == *i* ]] || set -euo pipefail

# value [ROW:]COLUMN: a cell of the table on standard input. ROW is the row's first cell; the default is the top row.
value() {
    awk -F'\t' -v cell="$1" 'BEGIN { parts = split(cell, names, ":") }
        NR == 1 { for (i = 1; i <= NF; i++) if ($i == names[parts]) column = i; next }
        column && !found && (parts == 1 || $1 == names[1]) { print $column; found = 1 }
        END { if (!found) { print "FAILED: the table has no " cell >"/dev/stderr"; exit 1 } }'
}

# calc FORMULA: its value, by awk, which is told of pi.
calc() {
    awk "BEGIN { pi = atan2(0, -1); printf \"%.10g\n\", ($1) }"
}

# expect [ROW:]COLUMN KNOWN TOLERANCE: that cell is a number near the known one. The last two may be formulas.
expect() {
    local found
    found=$(value "$1") || return
    if [[ $found =~ ^-?[0-9] && $(calc "sqrt(($found - ($2))^2) <= $3") == 1 ]]; then
        printf 'ok: %s is %.5g, and should be %.5g\n' "$1" "$found" "$(calc "$2")"
    else
        echo "FAILED: $1 is $found, and should be $(calc "$2") within $(calc "$3")" >&2
        return 1
    fi
}

# holds CONDITION: a comparison, as awk writes it.
holds() {
    [[ $(calc "$1") == 1 ]] || { echo "FAILED: $1" >&2 && return 1; }
    echo "ok: $1"
}

# untrusted COMMAND...: the command fails its own check, and so ends with status 3.
untrusted() {
    local status=0
    "$@" >/dev/null || status=$?
    ((status == 3)) || { echo "FAILED: $1 ended with status $status, not 3" >&2 && return 1; }
    echo "ok: $1 does not trust this run"
}

# draw WIDTH HEIGHT GREY [SEED]: a PNG. GREY is an awk formula, from 0 to 1, in the pixel's centre x and y. It may call
# noise(), which is standard normal, and disc(X, Y, RADIUS), which is 1 inside and 0 outside.
draw() {
    awk -v width="$1" -v height="$2" -v seed="${4:-1}" "
        function uniform() { return (state = state * 48271 % 2147483647) / 2147483647 }
        function noise() { return sqrt(-2 * log(uniform())) * cos(6.283185307 * uniform()) }
        function disc(across, down, radius) { return (x - across)^2 + (y - down)^2 < radius^2 }
        BEGIN {
            print \"P2\", width, height, 255
            state = 1 + seed^2 * 1234567 % 2147483646
            for (y = 0.5; y < height; y++)
                for (x = 0.5; x < width; x++) {
                    grey = ($3)
                    print (grey < 0 ? 0 : grey > 1 ? 255 : int(255 * grey + 0.5))
                }
        }" | pamtopng
}
