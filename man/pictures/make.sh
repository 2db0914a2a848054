#!/bin/bash
# make.sh FOLDER: remakes the README's pictures there, with the tools on PATH and from the manual's own inputs.
set -euo pipefail
export LC_ALL=C

if (($# != 1)); then
    echo "usage: $0 FOLDER" >&2
    exit 2
fi
examples=$(cd "$(dirname "$0")/../examples" && pwd)
folder=$(cd -- "$1" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
"$examples/make-images.sh"

# keep NAME: stores the PNG on standard input, in few colours so that it is small.
keep() {
    pngtopam >picture.ppm
    pnmcolormap -quiet -spreadluminosity -meanpixel 255 picture.ppm >colours.ppm
    pnmremap -quiet -nofloyd -mapfile colours.ppm picture.ppm | pnmtopng -quiet -compression 9 >"$folder/$1.png"
}

chart() {
    mcgraph -q --width 560 --height 420 --scale 1.7 "$@"
}

rejsample -s 1 -n 1e5 'exp(-x^4 + 3*x^2)' x=-inf:inf | chart --curve 'exp(-x^4 + 3*x^2)' | keep humps
mhsample -s 1 -f "$examples/line.mcv" "$examples/line.tsv" | chart --kind pairs | keep pairs
pfilter -s 1 --smooth -f "$examples/level.mcv" "$examples/readings.tsv" | chart | keep level
jpegtopnm -quiet photo.jpg | pnmtopng -quiet | keep photo
edgeprob photo.jpg | rejsample -s 1 -n 2e4 --image - | chart | keep stipple
pixlabel --overlay photo.jpg | keep labels
