#!/bin/bash
# shellcheck source=tests/cli/harness.sh
. "$(dirname "$0")/harness.sh"

three_states() {
    printf '0 1 0\n0 0.1 0.9\n0.6 0.4 0\n'
}

probabilities() {
    mcchain --digits 9 "$@" | column probability | xargs
}

test_stationary_distribution() {
    equal "$(three_states | probabilities)" "$(awk 'BEGIN { printf "%.9g %.9g %.9g", 27 / 122, 50 / 122, 45 / 122 }')"
}

test_steps() {
    equal "$(three_states | probabilities --steps 0 --start 2)" "0 1 0"
    equal "$(three_states | probabilities --steps 1 --start 5,2,3)" "0.18 0.64 0.18"
    equal "$(three_states | probabilities --steps 1e15)" "$(three_states | probabilities)"
    equal "$(printf '0 1 0\n0 0 1\n1 0 0\n' | probabilities --steps 1000000000001)" "0 0 1"
    near "$(printf '0.999999 0.000001\n0 1\n' | mcchain --steps 1e6 | cell 1 probability)" 0.367879257 1e-9
}

test_names_in_any_margin() {
    local table
    for table in 'a,b\n.9,.1\n.3,.7' 'a,.9,.1\nb,.3,.7' ',a,b\nb,.3,.7\na,.9,.1' 'from;b;a\na;0,1;0,9\nb;0,7;0,3'; do
        near "$(printf '%b' "$table" | mcchain | cell a probability)" 0.75 1e-12
    done
    for table in '7 8\n.9 .1\n.3 .7' ',7,8\n7,.9,.1\n8,.3,.7' 'state 7 8\n7 .9 .1\n8 .3 .7'; do
        near "$(printf '%b' "$table" | mcchain | cell 7 probability)" 0.75 1e-12
    done
}

test_matrices_as_people_type_them() {
    local table
    for table in '9/10 1/10\n3/10 7/10' '90%;10%\n30%;70%' 'a,b,Total\n.9,.1,1\n.3,.7,1' '"a" "b"\n"a" .9 .1\n"b" .3 .7' \
        '     [,1] [,2]\n[1,]  0.9  0.1\n[2,]  0.3  0.7' ',0,1\n0,.9,.1\n1,.3,.7'; do
        equal "$(printf '%b' "$table" | probabilities -q)" "0.75 0.25"
    done
    equal "$(printf 'a,b,c\n,1,\n,.1,.9\n.6,.4,\n' | probabilities)" "$(three_states | probabilities)"
    exits 1 ':1: .* to 1 is missing' mcchain <(printf 'NA .1\n.3 .7\n')
}

test_weights_in_any_form() {
    local weights
    printf 'a,b\n1,0\n0,1\n' >still
    for weights in '1\n3' '1,3' 'b,a\n3,1' 'b 3/4\na 1/4' 'w,state,note\n3,b,ok\n1,a,ok' 'g,w\na,1\nb,3\nTotal,4'; do
        equal "$(printf '%b' "$weights" | probabilities -q --steps 1 --start - still)" "0.25 0.75"
    done
    equal "$(probabilities --steps 1 --start 1/4,3/4 still)" "0.25 0.75"
    exits 1 ":2: there is no state 'c'" mcchain --steps 1 --start <(printf 'a 1\nc 2\n') still
    exits 1 'each state needs a weight' mcchain --steps 1 --start <(printf 'a 1\na 2\n') still
}

test_check() {
    equal "$(three_states | mcchain --check | column value | xargs)" "3 yes 1 no 1 1"
    equal "$(printf '0 1 0\n.5 0 .5\n0 1 0\n' | mcchain --check | column value | xargs)" "3 yes 2 yes 1 1"
    equal "$(printf '0 .5 0 .5\n0 0 1 0\n0 1 0 0\n0 0 0 1\n' | mcchain --check | column value | xargs)" "4 no 2 yes 3 2"
}

test_only_two_closed_classes_are_not_unique() {
    equal "$(printf '.5 .5\n0 1\n' | probabilities)" "0 1"
    printf '1 0 0\n.5 0 .5\n0 0 1\n' >ruin
    exits 3 'not unique' mcchain ruin
    equal "$(column probability stdout | xargs)" "0.5 0 0.5"
}

# Dense enough and large enough for the blocked elimination, with a target over 150 orders of magnitude.
test_metropolis_kernel_has_its_target() {
    awk 'BEGIN { srand(1); for (i = 0; i < 150; i++) { sum = 0; for (k = 0; k < 150; k++) sum += p[k] = rand()
        for (k = 0; k < 150; k++) printf "%.9g%s", p[k] / sum, k < 149 ? " " : "\n" } }' >proposals
    seq 0 149 | sed 's/^/1e-/' >target
    mcchain --metropolis target proposals >kernel
    mcchain kernel >stationary
    near "$(cell 1 probability stationary)" 0.9 1e-12
    near "$(cell 100 probability stationary)" 9e-100 1e-110
    equal "$(mcchain --check kernel | cell detailed_balance value)" yes
    near "$(mcchain --steps 1e9 kernel | cell 2 probability)" 0.09 1e-12
    near "$(mcchain --steps 1 --start stationary kernel | cell 2 probability)" 0.09 1e-12
    equal "$(mcchain -j 1 kernel)" "$(mcchain -j 3 kernel)"
}

test_simulation() {
    three_states | mcchain --simulate 3e4 --start 3 -s 1 | column state >path
    equal "$(wc -l <path) $(head -n 1 path)" "30000 3"
    near "$(grep -c 1 path)" 6639 200
    equal "$(xargs -n 30000 <path | grep -cE '1 1|1 3|2 1|3 3' || true)" 0
}

test_bad_input() {
    exits 1 ':2: the row sums to 0.9' mcchain <(printf '.5 .5\n.5 .4\n')
    exits 1 'transpose' mcchain <(printf '.9 .3\n.1 .7\n')
    exits 1 ':1: .* negative' mcchain <(printf '1.5 -.5\n.5 .5\n')
    exits 1 'not square' mcchain <(printf '.5 .5 0\n.5 .5 0\n')
    exits 1 'not square' mcchain <(printf '.5 .5\n.5 .5\n.5 .5\n')
    exits 1 "'a' is not a number" mcchain <(printf 'a .5 .5\nb .5 .5\nc .5 .5\n')
    exits 1 "row named 'c'" mcchain <(printf ',a,b\na,.5,.5\nc,.5,.5\n')
    exits 2 '2 weights for 3 states' mcchain --steps 1 --start 1,1 <(three_states)
    exits 2 'not a state' mcchain --steps 1 --start 4 <(three_states)
}

run_tests "$@"
