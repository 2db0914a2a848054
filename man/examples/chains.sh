#!/bin/bash
# Finite Markov chains that converge, and two that do not.
# shellcheck source=man/examples/helpers.sh
. "$(dirname "$0")/helpers.sh"

# The weather forgets how it began.
printf '%s\n' 'sun cloud rain' '0.8 0.2 0' '0.4 0.2 0.4' '0 0.8 0.2' \
    > weather.tsv
mcchain weather.tsv | expect sun:probability 4/7 1e-9
echo day state probability > days.tsv
for day in $(seq 0 15); do
    mcchain --start rain --steps "$day" weather.tsv |
        awk -v day="$day" 'NR > 1 { print day, $1, $2 }' >> days.tsv
done
mcchain --start rain --steps 15 weather.tsv |
    expect sun:probability 4/7 0.01
mcgraph --kind line -x day -y probability --color state days.tsv \
    > chains.png

# One long path spends the same share of its time in each state.
mcchain -s 1 --simulate 1e5 weather.tsv | mcint 'state == "sun"' |
    expect estimate 4/7 0.02

# A periodic chain never settles.
printf '%s\n' '0 1 0' '0 0 1' '1 0 0' > cycle.tsv
mcchain --check cycle.tsv | expect period:value 3 0
mcchain --steps 3000 cycle.tsv | expect 1:probability 1 0

# Where a reducible chain ends depends on where it starts.
printf '%s\n' '1 0 0 0' '.5 0 .5 0' '0 .5 0 .5' '0 0 0 1' > gamble.tsv
untrusted mcchain gamble.tsv
mcchain --start 2 --steps 100 gamble.tsv | expect 4:probability 1/3 1e-9
mcchain --start 3 --steps 100 gamble.tsv | expect 4:probability 2/3 1e-9
