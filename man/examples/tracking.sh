#!/bin/bash
# A fast object, and several objects in video.
# shellcheck source=man/examples/helpers.sh
. "$(dirname "$0")/helpers.sh"

# It moves by 5 a step. Only a filter that knows of speed keeps up.
{ echo seen; seq 0 5 100; } > fast.tsv
untrusted pfilter -s 1 'var x ~ normal(0, 1); next x ~ normal(x, 0.5)
    seen ~ normal(x, 1)' fast.tsv
pfilter -s 1 'var x ~ normal(0, 1); var v ~ normal(0, 5)
    next x = x + v; next v ~ normal(v, 0.5); seen ~ normal(x, 1)' \
    fast.tsv | sed '2,21d' > last.tsv
expect x 100 0.2 < last.tsv
expect v 5 0.2 < last.tsv

# Two balls pass each other, at half their width a frame.
for t in $(seq 0 14); do
    draw 240 120 "0.4 + 0.5 * disc(36 + 12 * $t, 40, 12) - \
        0.35 * disc(204 - 12 * $t, 80, 12) + 0.03 * noise()" "$t"
done > balls.pngs
pfilter -s 1 --track 24,28,24,24 --track 192,68,24,24 \
    --draw tracked.pngs balls.pngs > tracks.tsv
mcint 'id == 1; out miss = abs(x + w/2 - 24 - 12 * frame)' tracks.tsv |
    expect miss:estimate 0 2
mcint 'id == 2; out miss = abs(x + w/2 - 216 + 12 * frame)' tracks.tsv |
    expect miss:estimate 0 2
if command -v ffmpeg > /dev/null; then
    ffmpeg -y -v error -f image2pipe -framerate 5 -i tracked.pngs \
        -pix_fmt yuv420p tracking.mp4
fi
