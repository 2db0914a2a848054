# shellcheck shell=bash
"$ROOT/man/examples/make-images.sh"
pixlabel -O labels photos
edgeprob -O edges photos
for ((i = 5; i <= 100; i++)); do
    cp edges/$((i % 4 + 1)).png edges/$i.png
    cp outlines/$((i % 4 + 1)).png outlines/$i.png
done
measure "labels, 4 images" pixscore labels truth
measure "edges, 100 images" pixscore --edges --nms edges outlines
measure "thick edges, 100 images" pixscore --edges -t 25 edges outlines
