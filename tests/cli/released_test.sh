#!/bin/bash
# shellcheck source=tests/cli/harness.sh
. "$(dirname "$0")/harness.sh"
# shellcheck source=tests/cli/images.sh
. "$ROOT/tests/cli/images.sh"

# Files that releases wrote.
OLD=$ROOT/tests/released

# The PNG on standard input is that file but for rounding, which on another processor may move a response to the next
# level of a table.
looks_like() {
    paste <(samples) <(samples <"$1") >both
    holds "$(awk '{ print ($1 - $2) ^ 2 <= 1 }' both | mean) > 0.99"
}

test_models_give_what_they_gave() {
    for method in hist boost net; do
        edgeprob -m "$OLD/edges-$method.model" "$OLD/photo.png" | looks_like "$OLD/edges-$method.png"
        pixlabel -m "$OLD/labels-$method.model" --prob grün "$OLD/photo.png" | looks_like "$OLD/labels-$method.png"
        equal "$(pixlabel -m "$OLD/labels-$method.model" --list | cut -f 2,3 | xargs)" \
            "name colour sky #56b4e9 none #e69f00 grün #009e4d road #808080 red brick #d55e00"
    done
    edgeprob -m "$OLD/edges-crests.model" "$OLD/photo.png" | looks_like "$OLD/edges-crests.png"
}

test_models_can_be_trained_further() {
    pixtrain -q -s 1 --from "$OLD/labels-net.model" --steps 2 -o net "$OLD/photo.png" "$OLD/map.png"
    pixtrain -q -s 1 --from "$OLD/labels-boost.model" --rounds 1 --filters row -o boost "$OLD/photo.png" "$OLD/map.png"
    for model in net boost; do
        holds "$(pixlabel -m $model "$OLD/photo.png" | pixscore - "$OLD/map.png" | cell accuracy value) > 0.7"
    done
}

test_a_label_map_keeps_its_classes() {
    equal "$(pixlabel -m "$OLD/labels-hist.model" --areas --digits 3 "$OLD/map.png" | cut -f 2- | xargs)" \
        "sky none grün road red brick 0.35 0 0.299 0.157 0.194"
    pixlabel -m "$OLD/labels-net.model" "$OLD/photo.png" | pixscore - "$OLD/map.png" >scores
    holds "$(cell 'iou[red brick]' value scores) > 0.99"
}

run_tests "$@"
