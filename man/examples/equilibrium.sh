#!/bin/bash
# Best responses by expected utility, iterated to an equilibrium.
# shellcheck source=man/examples/helpers.sh
. "$(dirname "$0")/helpers.sh"

# The best amount to bake, given the rival's.
{ echo mine; seq 1 0.05 4; } > choices.tsv
respond() {
    mcint -s 1 --each choices.tsv 'var demand ~ normal(12, 2)
        profit = mine * (demand - mine - theirs - 3)
        (-exp(-profit / 4))' theirs="$1" |
        grep -w integral | sort -g -k 3 | tail -n 1 | cut -f 1
}
holds "($(respond 0) - 3)^2 < 0.07^2"

# Each answers the other in turn.
amount=0
echo turn amount > turns.tsv
for turn in 1 2 3 4 5 6; do
    amount=$(respond "$amount")
    echo $turn "$amount" >> turns.tsv
done
holds "($amount - 9/4)^2 < 0.07^2"
mcgraph --kind line -x turn -y amount turns.tsv > equilibrium.png
