# shellcheck shell=bash
"$ROOT/man/examples/make-images.sh"
for ((i = 0; i < 400; i++)); do echo photos/$((i % 4 + 1)).jpg; done >list
measure "gradient, 288x216" pixfeat gradient:2 photo.jpg
measure "gradient, 400 images" pixfeat gradient:2 --files-from list
jpegtopnm -quiet photo.jpg | pnmtile 3000 2000 | pnmtojpeg >large.jpg
printf '1 0 -1\n2 0 -2\n1 0 -1\n' >sobel
measure "gradient, 3000x2000" pixfeat gradient:2 large.jpg
measure "3x3 kernel, 3000x2000" pixfeat --kernel sobel large.jpg
