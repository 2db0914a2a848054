#!/bin/bash
# Monte Carlo EM as a shell loop.
# shellcheck source=man/examples/helpers.sh
. "$(dirname "$0")/helpers.sh"

# Five lamps failed, and three still burned when the test ended at 10 hours.
printf '%s\n' hours 1 2 4 5 8 > failed.tsv
life=1
echo round life > rounds.tsv
for round in $(seq 10); do
    hidden=$(mhsample -s "$round" "
        var z[3] in 10:inf ~ exponential(1 / $life)
        out total = sum(z)" | mcint total | value estimate)
    life=$(mhsample -s 1 --maximize "var m in 0:inf
        hours ~ exponential(1 / m)
        logp += -3 * log(m) - $hidden / m" failed.tsv | value m)
    echo "$round" "$life" >> rounds.tsv
done
holds "($life - 50 / 5)^2 < 0.3^2"
mcgraph --kind line -x round -y life rounds.tsv > em.png
