#!/bin/bash
# Analysis by synthesis: fitting a scene to an image.
# shellcheck source=man/examples/helpers.sh
. "$(dirname "$0")/helpers.sh"

# A faint disc in noise.
draw 32 32 '0.4 + 0.2 * disc(13, 18, 8) + 0.15 * noise()' > noisy.png
pixels='i = 0..1023; x = i % 32 + 0.5; y = floor(i / 32) + 0.5
    seen = I(x, y)'
mhsample -s 1 --image I=noisy.png "$pixels
    var across in 0:32; var down in 0:32; var radius in 2:16
    inside = logistic(4 * (radius - hypot(x - across, y - down)))
    seen ~ normal(0.4 + 0.2 * inside, 0.15)
    out angle = uniform_rng(0, 2 * pi)
    out rim_x = across + radius * cos(angle)
    out rim_y = down + radius * sin(angle)" > discs.tsv
mcstat discs.tsv > disc.tsv
expect across:mean 13 0.8 < disc.tsv
expect down:mean 18 0.8 < disc.tsv
expect radius:mean 8 0.6 < disc.tsv
mcgraph --over noisy.png -x rim_x -y rim_y discs.tsv > synthesis.png

# A bump lit from above looks just like a dent lit from below.
draw 32 32 '0.5 + disc(16, 16, 12) * (16 - y) / 40 + 0.05 * noise()' \
    > shaded.png
for prior in 0.5 0.9; do
    mhsample -s 1 --image I=shaded.png "$pixels
        var bulge ~ normal(0, 1); var above ~ bernoulli($prior)
        slope = (hypot(x - 16, y - 16) < 12) * bulge * (16 - y) / 40
        seen ~ normal(0.5 + (above ? slope : -slope), 0.05)" |
        mcint 'bulge > 0' | expect estimate $prior 0.05
done
