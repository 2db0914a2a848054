#!/bin/bash
# shellcheck source=tests/cli/harness.sh
. "$(dirname "$0")/harness.sh"

WIDE='var x; propose x ~ normal(0, 2); normal_pdf(x, 0, 1)'

test_draws_have_the_right_mean_and_columns() {
    rejsample -s 1 -n 2e4 'x^2 * exp(-x); out v = 2 * x' x=0:inf >draws
    equal "$(head -n 1 draws)" $'x\tv'
    equal "$(wc -l <draws)" 20001
    near "$(column x draws | mean)" 3 0.06
    equal "$(rejsample 1 x=0:1 | wc -l)" 1001
    equal "$(rejsample -n 0 1 x=0:1)" x
    rejsample -s 1 -n 1 --digits 2 1 x=0.1:0.9 | grep -Eqx '0\.[0-9]{1,2}'
}

test_a_seed_gives_the_same_bytes_on_any_threads() {
    local run=(rejsample -n 2e4 'exp(3*x^2 - x^4)' x=-inf:inf)
    cmp <("${run[@]}" -s 1 -j 1) <("${run[@]}" -s 1 -j 4)
    [[ $("${run[@]}" | cksum) != $("${run[@]}" | cksum) ]]
}

test_shards_share_out_distinct_draws() {
    for k in 1 2 3; do rejsample -s 1 -n 1e4 --shard $k/3 1 x=0:1; done >draws
    equal "$(grep -v x draws | sort -u | wc -l)" 10000
}

test_data_and_priors() {
    printf 'y\n2\n4\n6\n' >data.tsv
    near "$(rejsample -s 1 -n 1e4 'var m ~ normal(0, 1); y ~ normal(m, 1)' data.tsv | column m | mean)" 3 0.025
}

test_a_posterior_far_out_in_its_prior() {
    near "$(rejsample -s 1 'var x ~ normal(0, 1); y ~ normal(x, 1)' y=30 | column x | mean)" 15 0.1
}

# The mean is 1 / (2 erf(1 / 2)).
test_a_factor_that_overflows_in_the_tail() {
    near "$(rejsample -s 1 -n 1e4 'sinh(x) * exp(-x^2)' x=0:inf | column x | mean)" 0.9606 0.025
    exits 3 'improper' rejsample 'sinh(2 * x) * exp(-1.9 * x)' x=0:inf
}

test_a_pole_that_rounding_makes() {
    near "$(rejsample -s 1 -n 1e4 '(x - log(1 + x)) / x^2' x=0:1 | column x | mean)" 0.4596 0.01
}

test_all_shows_the_acceptance_of_m() {
    rejsample -s 1 -n 1e4 -M 4 --all "$WIDE" >draws
    equal "$(column .accepted draws | grep -c 1)" 10000
    near "$(column .accepted draws | mean)" 0.25 0.01
    near "$(rejsample -s 1 -n 1e4 --all "$WIDE" | column .accepted | mean)" 0.5 0.02
    # P / Q is 4 x exp(-x / 2), which peaks at 8 / e.
    exits 0 'M is 2\.9[4-7]' rejsample -v 'propose x ~ gamma(2, 0.5); x^2 * exp(-x)' x=0:inf
}

test_m_is_checked() {
    exits 3 'M must be 2 or more' rejsample -M 1 'propose x ~ normal(0,2); normal_pdf(x,0,1)' x=-inf:inf
    [[ ! -s stdout ]]
    echo kept >draws
    exits 3 'M must be 2 or more' rejsample -M 1.999 -o draws "$WIDE"
    equal "$(cat draws)" kept
    rejsample -M 2 "$WIDE" >draws
    exits 3 'M must be' rejsample -n 1 -M 2 '1 + 9 * (abs(x - 0.3) < 1e-7)' x=0:1
}

test_a_proposal_that_misses_mass_is_refused() {
    exits 3 'misses' rejsample 'var x; propose x ~ normal(0, 2); normal_pdf(x, 0, 1) + normal_pdf(x, 200, 1)'
    exits 3 'proposal' rejsample 'var x; propose x ~ normal(0, 1); 1 / (1 + x^2)'
}

test_weights_average_to_the_integral() {
    local proposal
    for proposal in 'propose x ~ exponential(0.3)' ''; do
        rejsample -s 1 -n 1e4 --weights "x^2 * exp(-x); $proposal" x=0:inf >draws
        near "$(column .log_weight draws | awk '{ print exp($1) }' | mean)" 2 0.07
        near "$(mcstat draws | cell x mean)" 3 0.08
    done
}

test_collapsed_weights_are_written_and_reported() {
    exits 3 'effective sample size' rejsample -s 1 --weights 'var x[8] ~ normal(0, 1); exp(-20 * sum((x - 1)^2))'
    equal "$(wc -l <stdout)" 1001
}

test_densities_that_cannot_be_drawn() {
    exits 3 'improper' rejsample '1 / x^2' x=0:1
    exits 3 'improper' rejsample '1 / x' x=1:inf
    exits 3 'improper' rejsample '1 / sqrt(1 + x^2)' x=0:inf
    exits 3 'improper' rejsample 'logistic(x)' x=-inf:inf
    exits 3 'improper' rejsample 'exp(-x^2)' x=-inf:inf y=0:inf
    exits 3 'zero everywhere' rejsample 'x > 2' x=0:1
    [[ ! -s stdout ]]
    exits 2 'negative' rejsample 'x + 0.999' x=-1:1
    exits 2 'not defined, at x=-' rejsample 'sqrt(x)' x=-1:1
}

# A sixth of this lies where 1 - cos(x) rounds to nothing.
test_mass_that_rounding_hides_is_not_left_out() {
    exits 3 'pole or tail' rejsample '(1 - cos(x)) / x^2.9' x=0:1
    [[ ! -s stdout ]]
}

test_hopeless_rejection_points_to_mhsample() {
    exits 3 'hopeless.*mhsample' rejsample 'exp(-sum(x^2))' 'x[40]=-inf:inf'
}

test_a_proposal_without_a_bound_is_refused() {
    exits 3 'heavier tails' rejsample 'propose x ~ uniform(0, 1); x^-0.5' x=0:1
    exits 3 'so is any other' rejsample -M 9 'var x; propose x ~ normal(0, 1); logp += 1000'
}

# Above four unknowns the priors' quantiles are tried first, and they do not reach so far.
test_five_unknowns_far_out_in_their_priors() {
    rejsample -s 1 -n 200 'var x[5] ~ normal(0, 1); y ~ normal(x[1], 1)' y=30 >draws
    near "$(column 'x[1]' draws | mean)" 15 0.25
}

test_weights_that_are_all_zero() {
    exits 3 'size of 0 in' rejsample --weights 'var x ~ normal(0, 1); x > 50'
}

test_a_hopeless_proposal_gets_advice() {
    exits 3 'hopeless.*lower -M' rejsample -M 1e9 "$WIDE"
    exits 3 'hopeless.* 1e-05 of trials' rejsample -n 1e12 -M 1e5 "$WIDE"
}

test_points_of_an_image() {
    printf 'P5 3 2 255\n\0\63\0\0\0\231' >two.pgm
    rejsample -s 1 -n 1e4 --image - <two.pgm >points
    equal "$(head -n 1 points)" $'x\ty\t.pixel'
    equal "$(awk 'NR > 1 { printf "%d %d %.1f\n", $1, $2, $3 }' points | sort -u)" $'1 0 0.2\n2 1 0.6'
    near "$(column y points | mean)" 1.25 0.025
    near "$(rejsample -s 1 -n 1e4 --image f=two.pgm 'f(x, y)' x=0:3 y=0:2 | column y | mean)" 1.25 0.025
    printf 'P5 1 1 255\n\0' >black.pgm
    exits 1 'black.pgm: .*all black' rejsample --image black.pgm
    exits 1 'missing.png' rejsample --image missing.png
    exits 1 'two.pgm: is an input' rejsample --image two.pgm -o two.pgm
}

test_bad_usage() {
    exits 2 'neither' rejsample --weights --all 1 x=0:1
    exits 2 'need a program' rejsample --all --image photo.png
    exits 2 'program' rejsample
}

run_tests "$@"
