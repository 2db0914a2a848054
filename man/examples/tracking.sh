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
    draw 160 80 "0.4 + 0.5 * disc(24 + 8 * $t, 30, 8) - \
        0.35 * disc(136 - 8 * $t, 50, 8) + 0.03 * noise()" "$t"
done > balls.pngs
pfilter -s 1 --track 16,22,16,16 --track 128,42,16,16 \
    --draw tracked.pngs balls.pngs > tracks.tsv
mcint 'id == 1; out miss = abs(x + w/2 - 16 - 8 * frame)' tracks.tsv |
    expect miss:estimate 0 2
mcint 'id == 2; out miss = abs(x + w/2 - 144 + 8 * frame)' tracks.tsv |
    expect miss:estimate 0 2
if command -v ffmpeg > /dev/null; then
    ffmpeg -y -v error -f image2pipe -framerate 5 -i - tracking.gif \
        < tracked.pngs
fi
