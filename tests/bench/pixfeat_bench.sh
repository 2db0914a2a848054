# shellcheck shell=bash
"$ROOT/man/examples/make-images.sh"
for ((i = 0; i < 400; i++)); do echo photos/$((i % 4 + 1)).jpg; done >list
measure "gradient, 288x216" pixfeat gradient:2 photo.jpg
measure "gradient, 400 images" pixfeat gradient:2 --files-from list
