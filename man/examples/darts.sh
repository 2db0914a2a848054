#!/bin/bash
# Areas, by throwing darts.
# shellcheck source=man/examples/helpers.sh
. "$(dirname "$0")/helpers.sh"

# A rectangle of 6 by 4, on a board of 8 by 8.
mcint -s 1 --method plain -n 1e4 --tol 0 \
    'abs(x) < 3 && abs(y) < 2' x=-4:4 y=-4:4 > area.tsv
expect estimate 24 1.5 < area.tsv
expect stderr '64 * sqrt(24/64 * 40/64 / 1e4)' 0.02 < area.tsv

# An ellipse, with the darts kept.
ellipse='x^2/9 + y^2/4 < 1'
rejsample -s 1 -n 4000 "out hit = $ellipse" x=-4:4 y=-4:4 > darts.tsv
mcint '64 * hit' darts.tsv | expect estimate '6 * pi' 2.3
mcgraph -x x -y y --color hit --equal darts.tsv > darts.png

# The same by the default method.
mcint -s 1 "$ellipse" x=-4:4 y=-4:4 | expect estimate '6 * pi' 0.02

# A shape from an image.
petals='60 + 25 * cos(5 * atan2(y - 100, x - 100))'
draw 200 200 "disc(100, 100, $petals)" > flower.png
mcint -s 1 --tol 1e-3 --image I=flower.png 'I(x, y)' x=0:200 y=0:200 |
    expect estimate 'pi * (60^2 + 25^2 / 2)' 80
rejsample -s 1 -n 1000 --image flower.png |
    mcgraph --over flower.png > flower-darts.png
