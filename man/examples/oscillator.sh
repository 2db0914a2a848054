#!/bin/bash
# The ground state of the harmonic oscillator, by variational Monte Carlo.
# shellcheck source=man/examples/helpers.sh
. "$(dirname "$0")/helpers.sh"

# The mean local energy of each trial wave function.
echo a energy > energies.tsv
for a in 0.2 0.3 0.4 0.5 0.6 0.8 1; do
    mhsample -s 1 -n 5000 'var x; psi = exp(-a * x^2); psi^2
        out local = a + x^2 * (1/2 - 2 * a^2)' a=$a |
        mcint local > "energy-$a.tsv"
    expect estimate "$a / 2 + 1 / (8 * $a)" 0.04 < "energy-$a.tsv"
    echo $a "$(value estimate < "energy-$a.tsv")" >> energies.tsv
done
expect stderr 0 1e-12 < energy-0.5.tsv
mcgraph --kind scatter -x a -y energy --curve 'a / 2 + 1 / (8 * a)' \
    energies.tsv > oscillator.png
