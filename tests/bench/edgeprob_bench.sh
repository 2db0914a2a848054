# shellcheck shell=bash
"$ROOT/man/examples/make-images.sh"
jpegtopnm -quiet photo.jpg | pnmtile 4000 3000 | pnmtojpeg >large.jpg
measure "288x216" edgeprob photo.jpg
measure "4000x3000" edgeprob large.jpg
