#!/bin/bash
# A grid against darts as the dimension grows, and the volume of a ball.
# shellcheck source=man/examples/helpers.sh
. "$(dirname "$0")/helpers.sh"

# The integral is 1 in every dimension.
echo method dimensions error > errors.tsv
for d in 2 4 8 16; do
    cube=(-n 1e5 --tol 0 '3 * mean(x^2)' "x[$d]=0:1")
    grid=$(mcint --method grid "${cube[@]}" | value estimate)
    mcint -s 1 --method plain "${cube[@]}" > darts.tsv
    expect estimate 1 "5 * sqrt(0.8 / $d / 1e5)" < darts.tsv
    echo grid $d "$(calc "1 - $grid")" >> errors.tsv
    echo darts $d "$(value stderr < darts.tsv)" >> errors.tsv
done
holds "$grid == 1 - 1/16"
mcgraph --kind line -x dimensions -y error --color method --log xy \
    errors.tsv > dimensions.png

# A ball in ten dimensions.
ball=('sum(x^2) < 1' 'x[10]=-1:1')
mcint -s 1 --method plain -n 1e6 --tol 0 "${ball[@]}" |
    expect estimate 'pi^5 / 120' 0.25
mcint -s 1 --tol 2e-3 "${ball[@]}" | expect estimate 'pi^5 / 120' 0.03
