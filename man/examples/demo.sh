#!/bin/bash
# demo.sh FOLDER: runs the six main tools, which are on PATH, on small inputs that it makes in FOLDER.
set -euo pipefail
export LC_ALL=C

if (($# != 1)); then
    echo "usage: $0 FOLDER" >&2
    exit 2
fi
examples=$(cd "$(dirname "$0")" && pwd)
mkdir -p -- "$1"
cd -- "$1"

# show TITLE COMMAND...: prints each command as it would be typed, and runs it.
show() {
    local command
    printf '\n# %s\n' "$1"
    for command in "${@:2}"; do
        printf '$ %s\n' "$command"
        eval "$command" | expand -t 12
    done
}

"$examples/make-images.sh"
cp "$examples"/*.mcv "$examples"/*.tsv .

show "Integrate. The area of this ellipse is 6 pi, or 18.85." \
    "mcint -s 1 --digits 5 'x^2/9 + y^2/4 < 1' x=-4:4 y=-4:4"

show "Draw exactly from a formula. This density has mean 3 and sd 1.73." \
    "rejsample -s 1 -n 1e5 'x^2 * exp(-x)' x=0:inf | mcstat --digits 3"

show "Fit a line to points made with a = 1, b = 2 and s = 0.5. How likely is a slope above 2?" \
    "cat line.mcv" \
    "mhsample -s 1 -f line.mcv line.tsv > draws.tsv" \
    "mcstat --digits 3 draws.tsv" \
    "mcint --digits 3 'b > 2' draws.tsv"

show "Follow a level through noisy readings. It ends at 14; the last reading is missing." \
    "cat level.mcv" \
    "pfilter -s 1 --digits 3 -f level.mcv readings.tsv | sed -n '1,3p; 20,\$p'"

show "Find the edges in a picture." \
    "edgeprob photo.jpg > edges.png"

show "Label its pixels, and measure the share of each class." \
    "pixlabel photo.jpg > labels.png" \
    "pixlabel --overlay photo.jpg > overlay.png" \
    "pixlabel --areas --digits 2 labels.png"

printf '\nThe pictures are in %s: photo.jpg, edges.png, labels.png and overlay.png.\n' "$PWD"
printf 'The tools are in %s.\n' "$(dirname "$(command -v mcint)")"
