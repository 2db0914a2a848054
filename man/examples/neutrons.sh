#!/bin/bash
# Neutrons through a slab.
# shellcheck source=man/examples/helpers.sh
. "$(dirname "$0")/helpers.sh"

# Each particle is a neutron, and each row a flight.
cat > slab.mcv <<'END'
var depth in 0:1e-9; var heading in 1..1; var alive in 1..1
inside = alive && depth >= 0 && depth <= thickness
reached = depth + heading * exponential_rng(1)
next depth = inside ? reached : depth
next heading = turn
next alive = !inside || reached < 0 || reached > thickness ?
    alive : bernoulli_rng(survival)
out through = depth > thickness
END
fire() {
    { echo flight; seq 40; } |
        pfilter -s 1 -n 1e5 -f slab.mcv -e "turn = $1" "${@:2}"
}

# A slab that only absorbs, and one that only scatters forward or back.
fire 1 thickness=2 survival=0 | sed '2,40d' |
    expect through 'exp(-2)' 0.006
fire '2 * bernoulli_rng(0.5) - 1' thickness=2 survival=1 | sed '2,40d' |
    expect through 1/2 0.008

# One that does both, and scatters in all directions.
fire 'uniform_rng(-1, 1)' thickness=1 survival=0.9 > flights.tsv
sed '2,40d' flights.tsv | expect through 0.5916 0.008
cut -f 7,9 flights.tsv |
    mcgraph --kind line -x .step -y through > neutrons.png
