#!/bin/bash
# Boosting, and cross-validation.
# shellcheck source=man/examples/helpers.sh
. "$(dirname "$0")/helpers.sh"

# Ground that is bright or rough, but not both, is of class 1.
tiles='(x < 64 ? 0.4 : 0.6) + (y < 64 ? 0.02 : 0.08) * noise()'
draw 128 128 "$tiles" > tiles.png
draw 128 128 '(x < 64) != (y < 64)' > kinds.png
for method in hist boost; do
    pixtrain -s 1 --method $method --filters smooth:2,texture:2 \
        -o $method.model tiles.png kinds.png
    draw 128 128 "$tiles" 2 | pixlabel -m $method.model > $method.png
done
holds "$(pixscore hist.png kinds.png | value accuracy:value) < 0.78"
pixscore boost.png kinds.png | expect accuracy:value 1 0.04

# One label in five is wrong, so no learner can truly beat 0.8.
mkdir -p halves labels
for n in 1 2 3 4; do
    draw 32 32 '0.3 + 0.4 * (x < 16) + 0.05 * noise()' $n > halves/$n.png
    draw 32 32 '(x < 16) != (noise() > 0.8416)' 1$n > labels/$n.png
done
echo rounds training held_out > folds.tsv
for rounds in 1 10 30 100 300 1000; do
    pixtrain -s 1 --folds 2 --rounds $rounds \
        --filters smooth:0.5/1/2,gradient:1/2 halves labels |
        grep -w 'mean.accuracy' | sed "s/mean.accuracy/$rounds/"
done | tr '\t' ' ' >> folds.tsv
read -r _ training held_out < <(tail -n 1 folds.tsv)
holds "$training > 0.9 && $held_out < 0.8"
mcgraph --kind line -x rounds -y training,held_out --log x folds.tsv \
    > overfitting.png
