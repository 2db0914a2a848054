# shellcheck shell=bash
# Small images for the tests of the pixel tools.

# draw WIDTH HEIGHT GREY [MAXVAL]: a PGM. GREY is an awk formula in x and y, and in `noise`, which is from 0 to 1.
draw() {
    awk -v width="$1" -v height="$2" -v most="${4:-255}" "BEGIN {
        print \"P2\", width, height, most
        state = 1 + ${SEED:-0} * 7919
        for (y = 0; y < height; y++)
            for (x = 0; x < width; x++) {
                noise = (state = state * 16807 % 2147483647) / 2147483647
                print int($3)
            }
    }"
}

# png WIDTH HEIGHT GREY [MAXVAL]
png() {
    draw "$@" | pamtopng
}

# paint PGM COLOUR...: a PPM in which grey k of the PGM is the k-th colour, from 0, as "R G B".
paint() {
    pamtable "$1" | awk -v colours="$(printf '%s,' "${@:2}")" 'BEGIN { split(colours, table, ",") }
        { for (i = 1; i <= NF; i++) pixels[count++] = table[$i + 1] }
        END { print "P3", NF, NR, 255; for (i = 0; i < count; i++) print pixels[i] }'
}

# The samples of the PNG on standard input, one a line.
samples() {
    pngtopam | pamtable | tr -s ' |' '\n' | sed '/^$/d'
}

# The width and height of the PNG on standard input.
size() {
    pngtopam | pamfile -size
}

# The number of images in a stream of PNGs.
count_pngs() {
    grep -aoF IHDR | wc -l
}

# Puts the manual's scenes in the current folder. They are drawn once for all the tests of a file.
scenes() {
    [[ -e $SCENES/photo.jpg ]] || (cd "$SCENES" && "$ROOT/man/examples/make-images.sh")
    cp -r "$SCENES"/* .
}
SCENES=$(mktemp -d)
trap 'rm -rf "$SCENES"' EXIT
