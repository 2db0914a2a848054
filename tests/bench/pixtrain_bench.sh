# shellcheck shell=bash
"$ROOT/man/examples/make-images.sh"
measure "hist, 1 image" pixtrain --method hist photos/1.jpg truth/1.png
measure "boost, 4 images, 50 rounds" pixtrain --rounds 50 photos truth
measure "net, 4 images, 200 steps" pixtrain --steps 200 photos truth
