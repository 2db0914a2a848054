#!/bin/bash
# shellcheck source=tests/cli/harness.sh
. "$(dirname "$0")/harness.sh"

# sample ARGUMENT...: leaves the draws in `draws` and their summary in `summary`.
sample() {
    mhsample -q -s 1 -j 1 "$@" >draws
    mcstat -j 1 draws >summary
}

# moments VARIABLE MEAN SD: both are right within 0.12 sd.
moments() {
    local tolerance
    tolerance=$(awk "BEGIN { print 0.12 * $3 }")
    near "$(cell "$1" mean summary)" "$2" "$tolerance"
    near "$(cell "$1" sd summary)" "$3" "$tolerance"
}

share() {
    near "$(cell "$1" mean summary)" "$2" 0.04
}

test_columns() {
    mhsample -s 1 -n 3 --chains 2 'var z[2] ~ normal(0, 1); var s in 0:1; out r = s + 1' >draws
    equal "$(head -n 1 draws | xargs)" "z[1] z[2] s r .chain .iteration .logp"
    equal "$(cut -f 5,6 draws | tail -n +2 | xargs)" "1 1 1 2 1 3 2 1 2 2 2 3"
    near "$(awk 'END { print $7 + ($1 ^ 2 + $2 ^ 2) / 2 }' draws)" -1.83788 1e-4
}

test_every_method_on_a_skewed_and_correlated_density() {
    local method
    for method in auto nuts hmc 'hmc --leapfrog 5' 'mh --thin 3'; do
        # shellcheck disable=SC2086
        sample --method $method 'var x ~ gamma(9, 3); var y ~ normal(1000 * x, 1000)'
        moments x 3 1
        moments y 3000 1414.2
    done
}

# Long chains, so that a transition which is slightly out of balance shows.
test_nuts_has_no_bias() {
    sample -n 25000 --thin 1 --accept 0.6 'var x ~ gamma(2, 1); var y ~ normal(0, 1); out v = y^2'
    near "$(cell x mean summary)" 2 0.03
    near "$(cell v mean summary)" 1 0.03
}

test_the_metric_learns_scales_and_correlations() {
    mhsample -v -s 1 'var a[12] ~ normal(0, 10^((1..12) - 6)); var b ~ normal(a[6], 0.001)' 2>log | mcstat >summary
    moments 'a[1]' 0 1e-5
    moments 'a[12]' 0 1e6
    moments b 0 1
    holds "$(sed -n 's/.*chain 1: .*NUTS with \([0-9.]*\) steps.*/\1/p' log) < 10"
}

test_a_hierarchy_against_its_closed_form() {
    printf 'y\n3\n-1\n5\n1\n' >data
    sample 'var mu; var z[4] ~ normal(0, 1); y ~ normal(mu + 2 * z, 1)' data
    moments mu 2 1.118
    moments 'z[1]' 0.4 0.6
}

test_an_asymmetric_proposal() {
    sample 'var x ~ gamma(3, 1); propose x ~ lognormal(log(x), 0.5)'
    moments x 3 1.732
    sample 'var x ~ gamma(3, 1); var y ~ normal(x, 2); propose x ~ exponential(0.3)'
    moments y 3 2.646
}

test_a_proposal_that_does_not_work() {
    exits 3 'proposal' mhsample -s 1 'var x ~ normal(0, 1); propose x ~ normal(x, 1e-4)'
    exits 3 'no proposal was accepted' mhsample -s 1 'var x in 0:1; propose x ~ uniform(5, 6)'
}

test_separated_modes() {
    sample '0.3*normal_pdf(x,-10,1) + 0.7*normal_pdf(x,10,1); out up = x > 0' x=-inf:inf
    share up 0.7
}

test_narrow_modes_in_ten_dimensions() {
    sample 'out a = x[1] < -4; out b = x[1] > 15
        0.2*prod(normal_pdf(x,-8,0.05)) + 0.5*prod(normal_pdf(x,5,2)) + 0.3*prod(normal_pdf(x,30-(1..10),0.3))' \
        'x[10]=-inf:inf'
    share a 0.2
    share b 0.3
}

test_a_spike_on_a_slab() {
    sample '0.6*prod(normal_pdf(x,0,3)) + 0.4*prod(normal_pdf(x,0,0.01)); out spike = dot(x, x) < 0.01' 'x[5]=-inf:inf'
    share spike 0.4
}

test_a_funnel() {
    sample --chains 2 'var v ~ normal(0, 2); var x[3] ~ normal(0, exp(v / 2))'
    near "$(cell v q5 summary)" -3.29 0.5
}

# Its ends are too thin for the step that suits its middle.
test_a_curved_ridge_is_followed_to_its_ends() {
    mhsample -v -s 1 -j 1 'var x; var y; logp += -100 * (y - x^2)^2 - (1 - x)^2' 2>log | mcstat -j 1 >summary
    moments x 1 0.7071
    moments y 1.5 1.5827
    holds "$(cell y ess_tail summary) > 1000"
    grep -q 'half of the trajectories' log
}

test_modes_that_differ_in_an_integer() {
    sample 'var k ~ bernoulli(0.25); var x ~ normal(40 * k, 1 + 3 * k)'
    share k 0.25
}

test_methods_that_do_not_jump_say_what_they_missed() {
    exits 3 'no chain reached' mhsample -s 1 --method nuts 'normal_pdf(x,0,1) + normal_pdf(x,100,1)' x=-inf:inf
}

test_integers() {
    sample 'var n ~ poisson(30); var b ~ bernoulli(0.5); var d in 1..6; d'
    moments n 30 5.477
    moments b 0.5 0.5
    moments d 4.333 1.491
}

test_an_integer_that_is_tied_to_a_real() {
    sample 'var k ~ poisson(3000); var x ~ normal(k, 1)'
    moments x 3000 54.78
}

# The first is multinomial. In the second, the two orders of 1, 2 and 3 that start with 3 weigh 1 and 1/2, of 37/16.
test_integers_with_a_fixed_total() {
    sample --chains 2 'var k[8] ~ poisson(1..8); sum(k) == 360'
    moments 'k[8]' 80 7.888
    sample 'var k[3] in 1..3; sum(4^k) == 84; 2^(k[1] - k[3]) / 4; out top = k[1] == 3'
    share top 0.6486
}

# Zipf's law, whose moments are derivatives of log(zeta(s)) at 1.5.
test_a_count_that_spans_powers_of_ten() {
    sample 'var k in 1..inf; k^-1.5; out size = log(k); out one = k == 1'
    moments size 1.505 1.964
    share one 0.3828
}

test_densities_that_jump() {
    sample 'x^2 + y^2 < 1; var z ~ normal(x, 1)' x=-1:1 y=-1:1
    moments x 0 0.5
    moments z 0 1.118
    sample '((x-5)^2 + (y-5)^2 < 1) + ((x+5)^2 + (y+5)^2 < 3); out up = x > 0' x=-9:9 y=-9:9
    share up 0.25
}

test_finding_a_start() {
    sample 'x > 1000 && x < 1012' x=-inf:inf
    moments x 1006 3.464
    sample 'var x ~ normal(1e7, 0.01)'
    moments x 1e7 0.01
    exits 3 'zero at all .* --init' mhsample 'x > 2' 'x=0:1' 'y[500]=0:1'
}

test_starting_values() {
    local still=(-s 1 -n 1 --chains 2 --warmup 0 --digits 4 'var x[2] in 0:9; propose x ~ normal(x, 1e-9)')
    equal "$(mhsample --init 'x=3,x[2]=4' "${still[@]}" | cut -f 1,2 | xargs)" "x[1] x[2] 3 4 3 4"
    printf 'x.1,x.2\n1,2\n5,6\n' >starts
    equal "$(mhsample --init starts "${still[@]}" | cut -f 1,2 | xargs)" "x[1] x[2] 1 2 5 6"
    printf 'X[2];other\r\n2,5;a\r\n' >run=1.csv
    equal "$(mhsample --init run=1.csv "${still[@]}" | cut -f 2 | xargs)" "x[2] 2.5 2.5"
    printf 'y\n1\n' >others
    exits 1 'others: has no value' mhsample --init others "${still[@]}"
    exits 2 'not NAME=NUMBER' mhsample --init x=three "${still[@]}"
    exits 2 'k is an integer' mhsample --init k=1.5 k=1..3 -e 1
    exits 2 'did you mean rate' mhsample --init rat=1 'var rate ~ exponential(1)'
    exits 2 'not inside' mhsample --init x=10 "${still[@]}"
    exits 2 'y is not an unknown' mhsample --init y=1 "${still[@]}"
}

test_improper_densities() {
    exits 3 'improper.* upper end of the range of x' mhsample -s 1 'logistic(x)' x=-inf:inf
    equal "$(cat stdout)" ""
    exits 3 'improper.* lower end' mhsample -s 1 -o draws '1 / x' x=0:1
    [[ ! -e draws ]]
    exits 3 'improper.* upper end' mhsample -s 1 'x / sqrt(1 + x^4)' x=0:inf
    sample 'var x ~ cauchy(0, 1)'
    near "$(cell x q50 summary)" 0 0.15
}

test_divergences_are_not_trusted() {
    exits 3 'transitions diverged' mhsample -s 1 -n 200 --thin 1 'logp += -x^2 - 1e12 * max(x, 0)^2' x=-inf:inf
    equal "$(wc -l <stdout)" 801
}

test_a_domain_error_shows_the_point() {
    exits 2 'at x=-' mhsample -s 1 'logp += log(x)' x=-1:1
}

test_threads_and_shards_give_the_same_draws() {
    local job=(-s 7 -n 200 --chains 3 'normal_pdf(x,-9,1) + normal_pdf(x,9,2); var k in 1..9' x=-inf:inf) k
    mhsample -j 1 "${job[@]}" >whole
    mhsample -j 4 "${job[@]}" | cmp - whole
    for k in 1 2 3 4; do mhsample --shard $k/4 "${job[@]}"; done | awk 'NR == 1 || !/chain/' | cmp - whole
}

test_thinning() {
    local job=(-s 1 --chains 1 'var x ~ normal(0, 1)')
    equal "$(mhsample -n 5 --thin 3 "${job[@]}" | column x)" \
        "$(mhsample -n 15 --thin 1 "${job[@]}" | column x | awk 'NR % 3 == 0')"
}

test_a_closed_pipe_ends_a_long_run() {
    equal "$({ mhsample -n 1e11 'var x ~ normal(0, 1)' || true; } | head -n 3 | wc -l)" 3
}

best() {
    mhsample --maximize -s 1 "$@" >best
    equal "$(wc -l <best)" 2
}

test_maximize() {
    best 'var x ~ gamma(3, 1)'
    near "$(column x best)" 2 1e-5
    near "$(column .logp best)" -1.306853 1e-6
    best 'logp += -sum((x - 1)^2 - 10 * cos(2 * pi * (x - 1)))' 'x[4]=-5:5'
    near "$(column .logp best)" 40 1e-6
    best 'logp += 20 * exp(-0.2 * sqrt(mean((x - 3)^2))) + exp(mean(cos(2 * pi * x)))' 'x[8]=-32:32'
    near "$(column .logp best)" 22.7183 1e-3
    best 'logp += -100 * (y - x^2)^2 - (1 - x)^2' x=-inf:inf y=-inf:inf
    near "$(column y best)" 1 1e-4
    best 'var k in 0..1000; logp += -abs(k - 617) - (x < 3 ? 100 : x)' x=0:10
    equal "$(column k best)" 617
    near "$(column x best)" 3 1e-4
    exits 3 'no maximum' mhsample --maximize 'logp += x' x=0:inf
    exits 3 'no maximum' mhsample --maximize '1 / sqrt(1 - x)' x=0:1
}

test_exec() {
    # shellcheck disable=SC2016
    sample --chains 2 -n 500 --warmup 400 --exec 'while read -r x; do echo "-$x"; done' 'x^3' x=0:inf
    near "$(cell x mean summary)" 4 0.35
    mhsample -n 2 --warmup 0 --chains 1 --exec "awk '{ print NF }'" 'x[600]=0:1' >draws
    equal "$(column .logp draws | xargs)" "600 600"
    exits 1 "'exit 4' ended with status 4" mhsample --exec 'exit 4' x=0:1
    exits 1 "answered 'hello'.* asked about 0\." mhsample --exec 'read -r x; echo hello' x=0:1
    exits 1 "answered 'nan'" mhsample --exec 'while read -r x; do echo nan; done' x=0:1
}

test_a_command_that_misbehaves() {
    exits 1 'died .*Terminated' mhsample -j 1 --exec 'read -r x; kill $$' x=0:1
    exits 1 'more than one line' mhsample -j 1 --exec "read -r x; env printf '0\\n0\\n' | cat" x=0:1
    exits 1 "answered '1 2'" mhsample -j 1 --exec 'read -r x; echo 1 2' x=0:1
    exits 1 "answered '000" mhsample -j 1 --exec 'read -r x; printf "%0300d\n" 0' x=0:1
    exits 1 'closed its input or output' mhsample -j 1 --exec 'read -r x; exec sleep 5 <&- >&-' x=0:1
    exits 3 'improper.* upper end' mhsample -s 1 -j 1 --warmup 300 --exec 'while read -r x; do echo 0; done' x=0:inf
}

# Differences stand in for the gradient, and leave the integer alone.
test_a_command_under_nuts() {
    # shellcheck disable=SC2016
    sample --method nuts --chains 1 -n 600 --warmup 150 --exec 'while read -r x k; do echo "-$x"; done' \
        'x^3 * k' x=0:30 k=1..2
    near "$(cell x mean summary)" 4 0.6
    near "$(cell k mean summary)" 1.667 0.12
}

test_the_end_that_is_improper_is_named() {
    exits 3 'lower end of the range of x' mhsample -s 1 'logistic(-x)' x=-inf:inf
    exits 3 'lower end of the range of x' mhsample -s 1 1 x=-inf:0
    exits 3 'upper end of the range of x' mhsample -s 1 '1 / abs(x)' x=-1:0
    exits 3 'upper end of the range of x' mhsample -s 1 '1 / (1 - x)' x=0:1
    exits 3 'improper.* upper end' mhsample -s 1 'tan(x)' x=0:pi/2
    exits 3 'lower end of the range of x' mhsample -s 1 'exp(-x) / (x - 3)' x=3:inf
    sample '(1 - x)^-0.8' x=0:1
    moments x 0.8333 0.2513
    exits 3 'upper end of the range of k' mhsample -s 1 '1 / k' k=1..inf
    exits 3 'upper end of the range of y' mhsample -s 1 'var x[50] ~ normal(0, 1); var y in 0:inf'
}

# A sixth of this beta(1, 0.05) is within 1e-16 of the bound.
test_mass_beside_a_pole_is_drawn_or_named() {
    sample -n 4000 '(1 - x)^-0.95' x=0:1
    near "$(cell x mean summary)" 0.9524 0.005
    exits 3 'within rounding of a pole at the upper end of the range of x' mhsample -s 1 '(1 - x^2)^-0.95' x=0:1
    exits 3 'within rounding of a pole at the lower end' mhsample -s 1 '(x - 3)^-0.95 * exp(-x)' x=3:inf
    sample '(1 - x^2)^-0.5' x=-1:1
    moments x 0 0.7071
}

test_an_ordered_vector() {
    sample 'var m[2] in ordered ~ normal(0, 1)'
    moments 'm[2]' 0.5642 0.8256
}

test_too_many_modes() {
    exits 3 'more than 128 modes' mhsample -s 1 -n 1 --chains 1 --warmup 200 \
        'prod(normal_pdf(abs(x), 9, 1))' 'x[9]=-inf:inf'
}

test_chains_that_cannot_mix_get_advice() {
    exits 3 'try --method auto' mhsample -s 1 --method hmc --leapfrog 1 --warmup 0 'var x ~ normal(0, 1e4)'
    exits 3 'raise --warmup' mhsample -s 1 'var k in 0..1e9; k % 1000 == 7; logp += -k / 1e5'
}

# The reader is late, so the first chain waits while the second outgrows its memory.
test_a_chain_that_waits_loses_no_rows() {
    local job=(-s 1 -n 1.8e4 --chains 2 --thin 1 --warmup 100 'var x ~ normal(0, 1); out v = x * (1..100)')
    equal "$(mhsample -j 2 "${job[@]}" | { sleep 2 && cksum; })" "$(mhsample -j 1 "${job[@]}" | cksum)"
}

run_tests "$@"
