#!/bin/bash
# shellcheck source=tests/cli/harness.sh
. "$(dirname "$0")/harness.sh"

# agrees ROW EXACT FILE: within five reported errors.
agrees() {
    near "$(cell "$1" estimate "$3")" "$2" "$(cell "$1" stderr "$3" | awk '{ print 5 * $1 + 1e-307 }')"
}

# integrates EXACT ARGUMENT...
integrates() {
    mcint -s 1 -j 1 --tol 2e-3 "${@:2}" >result
    agrees integral "$1" result
}

test_every_method_finds_an_ellipse_and_a_gaussian() {
    for method in auto plain vegas qmc grid; do
        integrates 18.84955592 --method $method 'x^2/9 + y^2/4 < 1' x=-4:4 y=-4:4
        integrates 0.886226925452758 --method $method 'exp(-x^2)' x=0:inf
    done
}

test_the_default_tolerance() {
    mcint -s 1 'x^2/9 + y^2/4 < 1' x=-4:4 y=-4:4 >result
    equal "$(head -n 1 result)" $'name\testimate\tstderr\tevals'
    near "$(cell integral estimate result)" 18.84955592 0.02
    holds "$(cell integral stderr result) < 2.01e-4 * 18.85"
}

test_a_divergence_that_overflow_hides() {
    local hidden='the integral diverges.* range of x'
    exits 3 "$hidden" mcint -s 1 'x / (1 + x^2)' x=0:inf
    equal "$(cell integral stderr stdout)" inf
    exits 3 "$hidden" mcint -s 1 'exp(x) / (exp(x) - 1)' x=1:inf
    exits 3 "$hidden" mcint -s 1 'var x ~ cauchy(0, 1); x'
    exits 3 "$hidden" mcint -s 1 'x^-1.01' x=1:inf
    exits 3 "$hidden.3" mcint -s 1 --tol 0.1 '1 / x[3]' 'x[5]=0:1'
    exits 3 "$hidden" mcint -s 1 '1 / sin(x)' x=1:pi
    exits 3 "$hidden" mcint -s 1 --tol 0.01 '1 / abs(x)' x=-1:1
    exits 3 "$hidden" mcint -s 1 'log(1 + x) / x^2' x=0:1
    exits 3 "$hidden" mcint -s 1 'log(1 + 1 / x)' x=1:inf
}

test_outs_that_the_integrand_does_not_lead_to() {
    mcint -s 1 'out rare = x < 0.001; out usual = x > 1e-6; out peak = normal_pdf(x, 0.3, 1e-6)' x=0:1 >result
    agrees rare 0.001 result
    agrees usual 0.999999 result
    agrees peak 1 result
    mcint -s 1 'var x[6] ~ normal(0, 1); out p = sum(x) > 12; out e = exp(2 * sum(x))' >result
    near "$(cell p estimate result)" 4.8168e-7 3e-9
    agrees e 162754.79 result
    mcint -s 1 'var x ~ pareto(1, 1.2); out m = x' >result
    near "$(cell m estimate result)" 6 0.03
    exits 3 'mean of v, the integral diverges' mcint -s 1 'var x ~ student_t(2, 0, 1); out v = x^2'
}

test_the_errors_of_outs_with_a_jump_or_a_pole_are_honest() {
    seq 30 | sed 1ic >seeds
    mcint -s 1 -j 1 --each seeds 'var x ~ normal(0, 1); out p = x > 1.6 + 0 * c' >result
    holds "$(awk '$2 == "p" { print (($3 - 0.0547992917) / $4) ^ 2 }' result | mean) < 3"
    mcint -s 1 -j 1 --tol 2e-3 --each seeds 'out r = x^-0.5 + 0 * c' x=0:1 >result
    holds "$(awk '$2 == "r" { print (($3 - 2) / $4) ^ 2 }' result | mean) < 3"
}

test_steps_that_even_points_miss_alike() {
    for seed in 1 2 3; do
        integrates 0.501 -s $seed --method qmc 'x < 0.501' x=0:1
        integrates 1.01 -s $seed '1 + 100 * (x[1] < 1e-4)' 'x[4]=0:1'
    done
}

test_what_only_resembles_a_hidden_divergence() {
    integrates 1 '1 / x^2' x=1:1e120
    integrates 20.0314159265 'x < 20 ? 1 + 1 / cosh(50 * x) : 0' x=0:inf
    integrates 2000 '1 - tanh(x - 1000)' x=0:inf
    integrates 50 'x^-1.02' x=1:inf
    integrates 46.0517 '(x < 1e20) / x' x=1:inf
    integrates 0.00314159 '1 / cosh((x - 200) * 1e3)' x=0:inf
    integrates 1.570796e30 '1 / (1 + (x / 1e30)^2)' x=0:inf
    integrates 27.63102 '1 / (x + 1e-12)' x=0:1
}

test_poles_and_tails_that_rounding_makes() {
    integrates 0.599620323 '(exp(x) - 1 - x) / x^2' x=0:1
    integrates 0.022267603 'prod((x - log(1 + x)) / x^2)' 'x[4]=0:1'
    integrates 0.386294361 '1 / x - log(1 + 1 / x)' x=1:inf
    integrates 1 '1 - x / sqrt(1 + x^2)' x=0:inf
}

test_a_pole_along_a_curve() {
    integrates -1.5 'log(abs(x - y))' x=0:1 y=0:1
    integrates 5.403791 'exp(-x^2 - y^2) / sqrt(abs(x - y))' x=-inf:inf y=-inf:inf
    integrates 1 'var p[4] ~ dirichlet([0.5, 0.5, 0.5, 0.5])'
    exits 3 . mcint -s 1 -n 1e6 --tol 0.02 '1 / abs(x - y)' x=0:1 y=0:1
}

test_the_grid_is_the_midpoint_sum() {
    mcint --method grid --tol 0 -n 2 'x^2' x=0:1 >result
    equal "$(cell integral estimate result)" 0.3125
}

test_mass_that_samples_miss() {
    integrates 800 'x * normal_pdf(x, 800, 1)' x=-inf:inf
    integrates 9.865876450377e-10 'var x ~ normal(0, 1); x > 6'
    integrates 9.865876450377e-10 'var x[4] ~ normal(0, 1); sum(x) > 12'
    integrates 10.348900495059 'exp(-x^2 - y^2 + 1.8*x*y) + exp(-(x - 1e9)^2 - y^2)' x=-inf:inf y=-inf:inf
    integrates 2 -n 20000 '1 + normal_pdf(x, 0.3, 1e-7)' x=0:1
    integrates 2 '1 + prod(normal_pdf(x, 0.37, 1e-4))' 'x[5]=0:1'
    integrates 3 'prod(normal_pdf(x, -40, 0.01)) + 2 * prod(normal_pdf(x, 25, 3))' 'x[6]=-inf:inf'
    integrates 8.389163740926e-07 'sum((x - 0.2)^2) < 1e-4 || sum((x - 0.7)^2) < 4e-4' 'x[4]=0:1'
    integrates 4.934802200544679 'sum((x - 300)^2) < 1' 'x[4]=-1e4:1e4'
}

test_poles_tails_signs_and_many_dimensions() {
    integrates -4 'log(x) / sqrt(x)' x=0:1
    integrates 3.14159265358979 '(1 + x^2 + y^2)^-2' x=-inf:inf y=-inf:inf
    integrates 0 'sin(x[1]) * exp(-sum(x^2))' 'x[4]=-inf:inf'
    integrates 9.999000099990002e-05 'cos(100 * x) * exp(-x)' x=0:inf
    near "$(cell integral estimate result)" 1e-4 2e-6
    integrates 1 'prod(1 + (x - 0.5) / (1..200))' 'x[200]=0:1'
}

# Left to the knots, each of these needs ten times the points.
test_poles_on_faces_are_levelled() {
    integrates 32 --tol 3e-4 -n 3e5 'prod(x^-0.5)' 'x[5]=0:1'
    integrates 123.456790123 --tol 1e-3 -n 4e5 'prod((1 - x)^-0.7)' 'x[4]=0:1'
    integrates 16 --tol 3e-4 -n 3e5 'prod((1 + x)^-1.5)' 'x[4]=0:inf'
}

test_rounding_noise_is_not_taken_for_mass() {
    integrates 2.90539 '(1 - cos(x)) / x^2' x=-9:9
    integrates 71.25485879 'prod((1 - cos(x)) / x^2)' 'x[4]=-9:9'
}

test_errors_allow_for_heavy_tails() {
    seq 200 | sed '1i run' >runs.tsv
    mcint -s 1 -j 1 --method qmc -n 2048 --tol 0 --each runs.tsv 'x^-0.5' x=0:1 >result
    holds "$(awk 'NR > 1 { n += ($3 - 2)^2 < 4 * $4^2 } END { print n }' result) >= 165"
}

test_rare_sums_of_positive_terms() {
    integrates 5.020464318829132e-13 -n 1e6 'var x[5] ~ exponential(1); sum(x) > 40'
    integrates 4.086758948e-08 -n 1e6 'var x[4] ~ exponential([1, 2, 3, 5]); dot(x, [1, 2, 3, 5]) > 25'
    integrates 9.68812004e-08 -n 1e6 'sum(x) > 7.5' 'x[8]=0:1'
}

test_no_peak_of_several_is_lost() {
    seq 12 | sed '1i run' >runs.tsv
    mcint -s 1 -j 1 --tol 1e-2 --each runs.tsv 'var x[4] ~ normal(0, 1); max(x) > 5' | grep -v log_ >result
    near "$(column estimate result | sort -g | sed -n 1p)" 1.1466e-6 6e-8
    mcint -s 1 -j 1 --tol 1e-2 --each runs.tsv 'c = [0.1, 0.5, 0.9]; s = 1e-3
        sum(normal_pdf(a, c, s) * normal_pdf(b, 1 - c, s) * normal_pdf(u, c^2, s) * normal_pdf(v, 0.3, s))' {a,b,u,v}=0:1 >result
    near "$(column estimate result | sort -g | sed -n 1p)" 3 0.15
}

test_overlapping_peaks_are_counted_once() {
    integrates 2 'prod(normal_pdf(x, 50, 1)) + prod(normal_pdf(x, 52, 0.6))' 'x[4]=-inf:inf'
}

test_elliptical_peaks_take_few_points() {
    mcint -s 1 --tol 1e-4 'r2 = sum(x^2); cos(sqrt(r2)) * exp(-r2)' 'x[9]=-inf:inf' >result
    agrees integral -71.633234280225 result
    holds "$(cell integral evals result) < 1e5"
    integrates 1 'var x[5]; x[1] ~ normal(3, 10); x[2..5] ~ normal(x[1..4], 0.01)'
    integrates 4.934802200544679 '(1 + sum(x^2))^-3' 'x[4]=-inf:inf'
}

test_constraints_have_their_volumes() {
    integrates 0.5 1 a=0:1 b=0:1-a
    integrates 0.1666666666666667 'var p[4] in simplex'
    integrates 1 'var m[3] in ordered ~ normal(0, 1)'
    integrates 1 'var m[2] in ordered ~ beta(2, 2)'
    integrates 1 'var a ~ exponential(1); var b in a:inf ~ normal(0, 2)'
}

test_integers_are_summed() {
    integrates 6 'a + b == 7' a=1..6 b=1..6
    integrates 3.5 'var k ~ poisson(3.5); k'
    integrates 146 'sum(d) == 14' 'd[4]=1..6'
}

test_proposals() {
    integrates 1.772453850905516 'propose x ~ cauchy(0, 1); exp(-x^2)' x=-inf:inf
    integrates 2 'propose x ~ gamma(2, 0.8); x^2 * exp(-x)' x=0:inf
    exits 3 'all but misses' mcint -s 1 'propose x ~ normal(0, 1); 9 * normal_pdf(x, 0, 1) + normal_pdf(x, 20, 1)' x=-inf:inf
    exits 2 'never gives x from' mcint 'propose x ~ uniform(0, 1); exp(-x^2)' x=-inf:inf
}

test_evidence_that_underflows() {
    awk 'BEGIN { print "y"; for (i = 0; i < 1000; i++) print 3 + (i % 2 ? 1 : -1) }' >data.tsv
    mcint -s 1 'var m; y ~ normal(m, 1); out mean = m; out square = (m - 3)^2' data.tsv >result
    agrees log_integral -1421.473472310959 result
    agrees mean 3 result
    agrees square 0.001 result
}

test_results_of_very_different_size() {
    mcint -s 1 -n 1e6 'out a = 1e-300 * x; out b = 1e300 * x' x=0:1 >result
    agrees a 5e-301 result
    agrees b 5e299 result
    mcint 'out a=1; out b=1e60' x=0:1 >result
    equal "$(cell a estimate result) $(cell b estimate result)" '1 1e+60'
}

test_errors_are_honest() {
    seq 100 | sed '1i run' >runs.tsv
    for arguments in 'auto x[2]=0:1' 'auto x[5]=0:1' 'plain x[3]=0:1'; do
        mcint -s 1 -j 1 --tol 5e-3 --each runs.tsv --method "${arguments% *}" 'prod(1.5 * sqrt(x))' "${arguments#* }" |
            awk 'NR > 1 { print (($3 - 1) / $4)^2 }' >squares
        near "$(mean <squares)" 1 0.5
    done
}

test_untrusted_runs_say_so() {
    exits 3 diverges mcint '1/x^2' x=0:1
    exits 3 diverges mcint '1/x' x=1:inf
    exits 3 diverges mcint 1/k k=0..5
    exits 3 diverges mcint -n 1e5 '1 / (x[1] > 0.5)' 'x[4]=0:1'
    exits 3 'no hit' mcint -n 1e5 'x > 2' x=0:1
    exits 3 'tolerance not reached.*raise -n' mcint -n 1000 --method plain 'x' x=0:1
    holds "$(cell integral evals stdout) <= 1000 && $(cell integral evals stdout) > 900"
}

test_bad_programs() {
    exits 2 'range inf:0 of x is reversed' mcint 'exp(-x^2)' x=inf:0
    exits 2 'log\(-[0-9.e-]+\) is not defined, at x=-' mcint 'log(x)' x=-1:1
    exits 2 "unknown name 'y'" mcint 'x * y' x=0:1
    [[ ! -s stdout ]]
}

test_threads_do_not_change_the_bytes() {
    for method in auto plain; do
        for threads in 1 4; do
            mcint -s 5 -j $threads --method $method --tol 0 -n 4e5 'sum(x^2) < 1; out r = x[1]^2' 'x[4]=-1:1' >"on$threads"
        done
        cmp on1 on4
    done
}

test_each_and_merge() {
    printf 'label;c\n"a b";0,5\nc;2\n' >sweep.csv
    for k in 1 2 3; do
        mcint -s 1 --shard $k/3 --each sweep.csv 'c = 9; logp += -c * x - 900' x=0:inf >part$k
    done
    [[ $(cat part1) != "$(cat part2)" ]]
    mcint --merge part1 part2 part3 >whole
    equal "$(cut -f 1-3 whole | sed -n '1p;3p' | paste -sd ' ')" $'label\tc\tname a b\t0,5\tlog_integral'
    near "$(column estimate whole | sed -n 2p)" -899.30685282 0.001
    printf 'name\testimate\tstderr\tevals\nintegral\t1\t0.4\t30\nintegral\t5\t1.6\t10\n' | mcint --merge --digits 6 >pooled
    equal "$(tail -n 1 pooled)" $'integral\t2\t0.5\t40'
    exits 1 'not a table of integrals' mcint --merge sweep.csv
}

test_means_over_rows() {
    printf 'x\tsex\n1\tF\n2\tM\n6\tF\n' | mcint --digits 6 x >result
    equal "$(tail -n 1 result)" $'integral\t3\t1.52753\t3'
    printf 'x\tsex\n1\tF\n2\tM\n6\tF\n' | mcint 'sex == "F"; out given = x' >result
    equal "$(cell given estimate result)" 3.5
    printf 'x\t.log_weight\n1\t-2000\n5\t-1998.90138771133189\n' | mcint x >result
    near "$(cell integral estimate result)" 4 1e-9
    printf 'x\n1\nNA\n3\n' >gap.tsv
    exits 1 'gap.tsv:3: column x: the value is missing' mcint x gap.tsv
    awk 'BEGIN { print "x\t.log_weight"; for (i = 0; i < 999; i++) print i "\t" 9 * i }' >collapsed.tsv
    exits 3 collapsed mcint x collapsed.tsv
}

# For an AR(1) series with coefficient 0.9 and innovations of variance 1/12, the mean's sd is 10 / sqrt(12 n).
test_autocorrelation_widens_the_error() {
    awk 'BEGIN { print "x\t.chain"; r = 1; for (i = 0; i < 30000; i++) {
        r = r * 16807 % 2147483647; x = 0.9 * x + r / 2147483647 - 0.5; print x "\t" int(i / 10000) } }' | mcint x >result
    near "$(cell integral stderr result)" 0.01667 0.003
}

test_domain_errors_show_the_point_in_every_method() {
    local method
    for method in auto plain vegas qmc grid; do
        exits 2 'log.*x\[1\]=' mcint -s 1 --method $method 'log(x[1] - 0.1)' 'x[4]=0:1'
    done
    exits 2 'k=1' mcint 'log(k - 2)' k=1..5
    exits 2 'log' mcint -s 1 'exp(-1e6 * sum((x - 0.3)^2)) * log(sum((x - 0.3)^2) - 1e-6)' 'x[4]=0:1'
}

test_outs_of_grids_and_sums() {
    mcint --method grid 'x; out m = x' x=0:1 >result
    near "$(cell m estimate result)" 0.6666667 1e-4
    mcint 'k; out m = k' k=1..3 >result
    near "$(cell m estimate result)" 2.333333333333 1e-11
}

test_ranges_that_are_open_below() {
    integrates 9.86960440109 'exp(-sum((x + 30)^2))' 'x[4]=-inf:0'
    integrates 9.86960440109 'exp(sum(x)) / sqrt(prod(-x))' 'x[4]=-inf:0'
    integrates 4.086758948e-08 'exp(sum(x)) * (sum(x) < -25)' 'x[4]=-inf:0'
}

test_correlated_and_very_many_dimensions() {
    integrates 1 'var x[5]; d = x[2..5]; x[1] ~ cauchy(3, 10); d ~ normal(x[1..4], 0.01)'
    integrates 1 'prod(normal_pdf(x, 1, 0.3))' 'x[70]=-inf:inf'
    integrates 0.5 -n 256 --tol 0 'mean(x)' 'x[30000]=0:1'
}

test_too_many_peaks_are_not_passed_over() {
    exits 3 'more narrow peaks' mcint -s 1 -n 6e4 'exp(-3000 * sum(sin(x)^2))' 'x[4]=1:30'
}

test_an_untrusted_row_does_not_stop_the_others() {
    printf 'a\n0\n2\n1e-3\n' >powers.tsv
    exits 3 'powers.tsv:3: the integral diverges' mcint --each powers.tsv 'x^-a' x=0:1
    equal "$(column a stdout | xargs)" "0 2 1e-3"
    equal "$(echo a | mcint --each - a x=0:1 | xargs)" "a name estimate stderr evals"
}

test_bad_tables_of_results_and_samples() {
    printf 'name,estimate,stderr,evals\nintegral,1,0.1,0\n' >none.csv
    exits 1 'none.csv:2: evals is not a positive' mcint --merge none.csv
    printf 'x\n1\n0\n' >rows.tsv
    exits 1 "no column 'name'" mcint --merge rows.tsv
    exits 1 'rows.tsv:3: the formula is infinite' mcint '1 / x' rows.tsv
    exits 1 'rows.tsv:2: .*sqrt' mcint 'sqrt(-x)' rows.tsv
    exits 2 '--shard is for integrals' mcint --shard 1/2 x rows.tsv
    exits 1 'no rows' sh -c 'echo x | mcint x'
}

test_means_of_constants_and_of_weights_that_fade() {
    { echo x .log_weight && seq 1000 | awk '{ print ($1 > 300), ($1 > 300 ? -log(700 / 300) - 90 : -90) }'; } >rows.tsv
    mcint 'out m = x; out c = 7' rows.tsv >result
    near "$(cell m estimate result)" 0.5 1e-5
    equal "$(cell c estimate result) $(cell c stderr result)" "7 0"
    mcint 'x > 2' rows.tsv >result
    holds "$(cell integral estimate result) == 0 && $(cell integral stderr result) > 1e-3"
}

test_rows_side_by_side_give_the_same_bytes() {
    seq 40 | sed 's/$/ low/; 1i c label' >runs.tsv
    echo 'var x in 0:c; x * (label == "low")' >area.mcv
    mcint -s 1 -j 1 --each runs.tsv -f area.mcv >one
    mcint -s 1 -j 4 --each runs.tsv -f area.mcv | cmp - one
    near "$(cell 40 estimate one)" 800 1
    exits 1 'is an input' mcint --each runs.tsv -f area.mcv -o area.mcv
}

test_merge_finds_its_columns_by_name() {
    printf 'Evals,estimate,name,stderr,c\n100,1,integral,0.3,7\n100,2,integral,0.4,7\n' >saved.csv
    equal "$(mcint --merge saved.csv | xargs)" "c name estimate stderr evals 7 integral 1.5 0.25 200"
}

test_a_result_merged_with_itself_counts_once() {
    mcint -s 1 'x^2' x=0:1 >first
    cp first second
    exits 0 'second:2: repeats an earlier result' mcint --merge first second
    cmp stdout first
}

run_tests "$@"
