#!/bin/bash
# A small Ising model.
# shellcheck source=man/examples/helpers.sh
. "$(dirname "$0")/helpers.sh"

# Sixteen spins in a ring, for which there is a formula.
spins='var up[16] in 0..1; s = 2 * up - 1; i = 0..15
    logp += -beta * energy; out magnet = mean(s)'
ring="$spins; out energy = -dot(s, s[(i + 1) % 16 + 1])"
mhsample -s 1 "$ring" beta=0.5 | mcint energy |
    expect estimate '-16 * (exp(1) - 1) / (exp(1) + 1)' 0.4

# Four by four, with the edges joined, against the sum over all states.
torus="$spins; right = i - i % 4 + (i + 1) % 4 + 1
    below = (i + 4) % 16 + 1
    out energy = -dot(s, s[right] + s[below]); out coldness = beta"
for beta in 0.2 0.5; do
    mhsample -s 1 "$torus" beta=$beta > "ising-$beta.tsv"
    exact=$(mcint "$torus" beta=$beta | value energy:estimate)
    mcint energy "ising-$beta.tsv" | expect estimate "$exact" 0.8
done
mcgraph --kind hist -x magnet --panel coldness ising-0.[25].tsv \
    > ising.png
