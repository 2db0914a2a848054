# shellcheck shell=bash
"$ROOT/man/examples/make-images.sh"
for ((i = 0; i < 200; i++)); do echo photos/$((i % 4 + 1)).jpg; done >list
measure "288x216" pixlabel photo.jpg
measure "200 images" pixlabel --files-from list
measure "10 draws, with a prior" pixlabel --potts 1 -n 10 photo.jpg
