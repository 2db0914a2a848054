#!/bin/bash
# Edges by Bayes' rule.
# shellcheck source=man/examples/helpers.sh
. "$(dirname "$0")/helpers.sh"

# Noisy stripes, 32 pixels wide, and a line along each border.
stripes='0.4 + 0.2 * (int((x + 16) / 32) % 2) + 0.1 * noise()'
draw 256 128 "$stripes" > stripes.png
draw 256 128 '(int(x) + 16) % 32 == 0' > borders.png
pixfeat --table gradient:1.5 stripes.png |
    awk 'NR == 1 { print "strength edge far"; next }
        { d = ($2 % 32 - 16)^2; print $4, (d <= 1), (d > 36) }' \
    > pixels.tsv

# The prior, and the two likelihoods.
mcint edge pixels.tsv | expect estimate 3/32 1e-9
mean=$(mcint 'far; out s = strength' pixels.tsv | value s:estimate)
mcint "far; out strong = strength > 2 * $mean" pixels.tsv |
    expect strong:estimate 'exp(-pi)' 0.012
mcgraph --kind hist -x strength --color edge pixels.tsv > likelihoods.png

# The posterior.
share() {
    mcint "$1; out p = strength > 0.03" pixels.tsv | value p:estimate
}
on=$(share edge) off=$(share '!edge')
mcint 'strength > 0.03; out p = edge' pixels.tsv |
    expect p:estimate "3/32 * $on / (3/32 * $on + 29/32 * $off)" 1e-6

# The same for every strength. On a new picture it averages to the prior.
pixtrain -s 1 --edges --method hist --filters gradient:1.5 \
    -o edges.model stripes.png borders.png
draw 256 128 "$stripes" 2 | edgeprob -m edges.model > posterior.png
mcint -s 1 --tol 0.01 --image P=posterior.png 'P(x, y) / (256 * 128)' \
    x=0:256 y=0:128 | expect estimate 3/32 0.015
