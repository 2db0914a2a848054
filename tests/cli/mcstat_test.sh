#!/bin/bash
# shellcheck source=tests/cli/harness.sh
. "$(dirname "$0")/harness.sh"

# chains FORMULA: four chains of 500, where the formula may use the last value x, a uniform u and the chain c.
# The generator is spelled out so that every awk gives the same numbers.
chains() {
    awk 'BEGIN { s = 1; print "x\t.chain\t.iteration"; for (c = 1; c <= 4; c++) for (i = 1; i <= 500; i++) {
        s = s * 16807 % 2147483647; u = s / 2147483647; x = '"$1"'; printf "%.12g\t%d\t%d\n", x, c, i } }'
}

# The expected figures are ArviZ's, on the same draws.
test_agrees_with_arviz() {
    equal "$(chains '0.6 * x - log(u)' | mcstat --digits 7 | xargs)" \
        "variable mean sd mcse q5 q50 q95 ess_bulk ess_tail rhat x 2.490578 1.30339 0.05476844 0.9303919 2.247964 4.916025 462.4326 883.7805 1.006486"
    equal "$(chains 'int(4 * u * u)' | mcstat --digits 7 | tail -n 1 | xargs)" "x 0.91 1.073534 0.02457752 0 0.5 3 1902.644 1889.928 1.001359"
}

test_a_stuck_chain() {
    exits 3 'chain 2 of 4 is stuck' mcstat <(chains 'c == 2 ? 0.5 : u')
    equal "$(cell x ess_bulk stdout)" NA
}

test_chains_that_disagree_in_place_or_spread() {
    exits 3 'chains disagree' mcstat <(chains 'u + 0.2 * (c == 3)')
    exits 3 'chains disagree' mcstat <(chains '(u - 0.5) * (c == 3 ? 3 : 1)')
}

test_rare_values_and_constants_are_no_fault() {
    holds "$(chains 'u < 0.002' | mcstat | cell x ess_bulk) > 1000"
    equal "$(chains 0.1 | mcstat | tail -n 1 | xargs)" "x 0.1 0 0 0.1 0.1 0.1 NA NA NA"
    equal "$(printf 'x\n1\n2\n' | mcstat | cell x mean)" 1.5
}

# Uniform draws with weight x have the density 2x, and an efficiency of 3/4.
test_weights() {
    chains u | awk 'NR == 1 { print "x .log_weight" } NR > 1 { print $1, log($1) + 900 } END { print "inf -inf" }' |
        mcstat --quantiles 25 >summary
    near "$(cell x mean summary)" 0.6667 0.015
    near "$(cell x sd summary)" 0.2357 0.01
    near "$(cell x q25 summary)" 0.5 0.03
    near "$(cell x mcse summary)" 0.00544 0.0006
    near "$(cell x ess_bulk summary)" 1500 250
    exits 3 'weights have collapsed' mcstat <(chains '1000 * u' | awk '{ print $1, NR == 1 ? ".log_weight" : $1 }')
}

test_cmdstan_files() {
    local chain
    chains u >draws
    for chain in 1 2 3 4; do
        printf '# model = m\nlp__,z.1\n-9,1e9\n# Adaptation terminated\n# Step size = 1\n' >"$chain.csv"
        awk -v c=$chain '$2 == c { print "-1," $1 } END { print "# \n#  Elapsed Time: 1 seconds" }' draws >>"$chain.csv"
    done
    equal "$(mcstat ./?.csv | sed 's/^z\[1\]/x/')" "$(mcstat draws)"
    equal "$(cat ./?.csv | mcstat)" "$(mcstat ./?.csv)"
    equal "$(mcstat --all ./?.csv | cell lp__ mean)" -1
}

test_missing_cells_and_text() {
    exits 0 'x is missing in 1 of 3' mcstat <(printf 'g,x\na,1\nb,NA\nc,2\n')
    equal "$(column mean stdout)" 1.5
    exits 1 ":2: 'oops' in column x is not a number" mcstat <(printf 'y,x\n1,oops\n2,1\n3,4\n')
    exits 1 'no rows' mcstat <(printf 'x,y\n')
    exits 1 'no column of numbers' mcstat <(printf 'g\na\n')
    exits 0 'column g holds text' mcstat <(printf 'g,x\nA1,1\n7,2\nB2,3\n')
    exits 1 ":20001: '1.2.3' in column .1 is not a number" mcstat <(seq 20000 && echo 1.2.3)
}

test_files_side_by_side() {
    equal "$(mcstat -q <(printf 'x\n1\n2\n') <(printf 'y\n1\n2\n6\n') | column mean | xargs)" "1.5 3"
    exits 1 'cannot lie beside' mcstat <(chains u) <(printf 'y\n1\n')
}

run_tests "$@"
