#!/bin/bash
# Labelling with and without context, and adapting to new data.
# shellcheck source=man/examples/helpers.sh
. "$(dirname "$0")/helpers.sh"

# A disc that covers half of the picture, and is two deviations brighter.
scene() {
    draw 128 128 "$1 + 0.1 * disc(64, 64, 51) + 0.05 * noise()" "$2"
}
draw 128 128 'disc(64, 64, 51)' > truth.png
scene 0.3 1 > first.png
scene 0.3 2 > second.png
pixtrain -s 1 --method hist --filters smooth:0.3 -o pixel.model \
    first.png truth.png
pixlabel -m pixel.model second.png > alone.png
pixscore alone.png truth.png | expect accuracy:value 0.8413 0.02

# Neighbours tend to agree.
pixlabel -m pixel.model --potts 1.5 second.png > context.png
pixscore context.png truth.png | expect accuracy:value 1 0.02

# Under a brighter lamp the model fails, until it has seen an example.
scene 0.5 3 > bright.png
scene 0.5 4 > test.png
pixlabel -m pixel.model test.png > before.png
pixscore before.png truth.png | expect accuracy:value 0.5 0.02
pixtrain -s 1 --from pixel.model --filters smooth:0.3 --rounds 50 \
    -o adapted.model bright.png truth.png
pixlabel -m adapted.model test.png > after.png
pixscore after.png truth.png | expect accuracy:value 0.8413 0.02
