#!/bin/bash
# A particle filter, with its weighing, resampling and moving as a film.
# shellcheck source=man/examples/helpers.sh
. "$(dirname "$0")/helpers.sh"

# Six sightings of a boat. The Kalman filter gives the exact answer.
printf '%s\n' 'east north' '-4 -3' '-2.5 -1' '-1 0.5' '1 1' '2.5 0.5' \
    '4 2' > sightings.tsv
boat='var x ~ normal(0, 4); next x ~ normal(x, 1.5); east ~ normal(x, 1)
    var y ~ normal(0, 4); next y ~ normal(y, 1.5); north ~ normal(y, 1)'
exact=$(awk 'NR > 1 { v = NR == 2 ? 16 : v + 2.25
    v /= v + 1; x += v * ($1 - x) } END { print x }' sightings.tsv)
pfilter -s 1 -n 1e5 "$boat" sightings.tsv | sed '2,6d' |
    expect x "$exact" 0.03

# Three frames for each step.
pfilter -s 1 -n 400 --threshold 1 --particles cloud.tsv "$boat" \
    sightings.tsv > /dev/null
frame() {
    mcgraph -x x -y y --xrange -9:9 --yrange -6:6 --title "$1" \
        --width 800 --height 600
}
for step in 1 2 3 4 5 6; do
    awk -v step=$step 'NR == 1 || $3 == step' cloud.tsv > now.tsv
    cut -f 1,2 now.tsv | frame "Step $step: move"
    frame "Step $step: weigh" < now.tsv
    rejsample -s 1 -n 400 'var i in 1..len(x); exp(.log_weight[i])
        out a = x[i]; out b = y[i]' now.tsv |
        cut -f 2,3 | sed '1s/.*/x y/' | frame "Step $step: resample"
done > frames.pngs
if command -v ffmpeg > /dev/null; then
    ffmpeg -y -v error -f image2pipe -framerate 1 -i frames.pngs \
        -pix_fmt yuv420p particles.mp4
fi
