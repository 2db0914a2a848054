#!/bin/bash
# shellcheck source=tests/cli/harness.sh
. "$(dirname "$0")/harness.sh"

LEVEL='var x ~ normal(0, 5); next x ~ normal(x, 0.3 * sqrt(dt)); y ~ normal(x, 1)'
TREND='var x ~ normal(0, 5); var v ~ normal(0, 1); next x = x + v * dt; next v ~ normal(v, 0.2 * sqrt(dt))
    y ~ normal(x, 1)'

# series ROWS LEVEL_NOISE SLOPE_NOISE [UNEVEN]: a level with a slope, seen through unit noise, with gaps.
series() {
    awk -v rows="$1" -v qx="$2" -v qv="$3" -v uneven="${4:-0}" '
        function uniform() { seed = seed * 16807 % 2147483647; return seed / 2147483647 }
        function normal(    radius) { radius = sqrt(-2 * log(uniform())); return radius * cos(6.2831853 * uniform()) }
        BEGIN {
            seed = 20270102; print "time\ty"
            for (i = 1; i <= rows; i++) {
                t += dt = uneven ? 0.25 * int(1 + 8 * uniform()) : 1
                x += v * dt + qx * sqrt(dt) * normal(); v += qv * sqrt(dt) * normal()
                printf "%s\t%s\n", t, (i % 20 > 17 ? "NA" : sprintf("%.4f", x + normal()))
            }
        }'
}

# kalman LEVEL_NOISE SLOPE_NOISE SLOPE_PRIOR [NOISE]: the exact filter and smoother for a series on standard input.
kalman() {
    awk -v qx="$1" -v qv="$2" -v sv="$3" -v r="${4:-1}" -v OFS='\t' -v OFMT=%.10g '
        BEGIN { a = 25; c = sv * sv + 1e-12 }
        NR > 1 {
            n++; DT[n] = dt = n > 1 ? $1 - t : 0; t = $1
            x += v * dt; a += 2 * b * dt + c * dt * dt + qx * qx * dt; b += c * dt; c += qv * qv * dt
            PX[n] = x; PV[n] = v; PA[n] = a; PB[n] = b; PC[n] = c
            if ($2 != "NA") {
                s = a + r * r; e = $2 - x; ll -= (log(6.283185307 * s) + e * e / s) / 2
                x += a / s * e; v += b / s * e; c -= b * b / s; b *= r * r / s; a *= r * r / s
            }
            X[n] = x; V[n] = v; A[n] = a; B[n] = b; C[n] = c; LL[n] = ll
        }
        END {
            for (i = n; i; i--) {
                SX[i] = x; SA[i] = a
                if (i == 1) break
                k = i - 1; d = PA[i] * PC[i] - PB[i] * PB[i]; m = A[k] + B[k] * DT[i]; w = B[k] + C[k] * DT[i]
                g = (m * PC[i] - B[k] * PB[i]) / d; h = (B[k] * PA[i] - m * PB[i]) / d
                p = (w * PC[i] - C[k] * PB[i]) / d; q = (C[k] * PA[i] - w * PB[i]) / d
                dx = x - PX[i]; dv = v - PV[i]; da = a - PA[i]; db = b - PB[i]; dc = c - PC[i]
                x = X[k] + g * dx + h * dv; v = V[k] + p * dx + q * dv
                a = A[k] + g * g * da + 2 * g * h * db + h * h * dc
                b = B[k] + g * p * da + (g * q + h * p) * db + h * q * dc
                c = C[k] + p * p * da + 2 * p * q * db + q * q * dc
            }
            print "x", "x_sd", "x_smooth", "x_smooth_sd", ".loglik"
            for (i = 1; i <= n; i++) print X[i], sqrt(A[i]), SX[i], sqrt(SA[i]), LL[i]
        }'
}

# agrees NAME TOLERANCE [EXACT_NAME]: the root mean square errors of a column of `out` and of its sd, in exact sds.
agrees() {
    local exact=${3:-$1}
    equal "$(wc -l <out)" "$(wc -l <exact)"
    near "$(paste <(column "$1" out) <(column "$1_sd" out) <(column "$exact" exact) <(column "${exact}_sd" exact) |
        awk '{ sum += (($1 - $3) ^ 2 + ($2 - $4) ^ 2) / $4 ^ 2 } END { print sqrt(sum / NR) }')" 0 "$2"
}

last() {
    column "$1" "${2:-out}" | tail -n 1
}

level_series() {
    series "$1" 0.3 0 >data
    kalman 0.3 0 0 <data >exact
}

test_every_scheme_matches_the_kalman_filter() {
    level_series 100
    for scheme in systematic stratified residual multinomial; do
        pfilter -s 1 --resample $scheme "$LEVEL" data >out
        agrees x 0.04
        near "$(last .loglik)" "$(last .loglik exact)" 0.4
    done
    equal "$(head -n 1 out)" $'x\tx_sd\t.step\t.ess\t.loglik'
    equal "$(last .step)" 100
}

test_the_likelihood_holds_at_any_threshold() {
    level_series 15
    for threshold in 0 0.1 1; do
        pfilter -s 1 -n 5e4 --threshold $threshold "$LEVEL" data >out
        near "$(last .loglik)" "$(last .loglik exact)" 0.15
        last .ess >>sizes
    done
    holds "$(head -n 1 sizes) * 5 < $(last .ess)"
}

test_uneven_times_and_a_computed_state() {
    series 60 0 0.2 1 >data
    kalman 0 0.2 1 <data >exact
    pfilter -s 1 --time TIME --smooth "$TREND" data >out
    agrees x 0.07
    agrees x_smooth 0.1
    equal "$(cut -f 1 out)" "$(cut -f 1 data)"
}

test_rows_may_share_a_time() {
    series 30 0.3 0 | awk -v OFS='\t' 'NR > 1 { $1 = int($1 / 2) } 1' >data
    kalman 0.3 0 0 <data >exact
    pfilter -s 1 --time time "$LEVEL; propose x ~ normal(x, 0.4)" data >out
    agrees x 0.05
}

test_smoothing_a_long_series_does_not_collapse() {
    series 1000 0 0.2 >data
    kalman 0 0.2 1 <data >exact
    pfilter -s 1 -n 2000 --smooth "$TREND" data >out
    agrees x_smooth 0.2
}

test_smoothing_a_vector_of_many_states() {
    level_series 60
    pfilter -s 1 --smooth 'var x[8] ~ normal(0, 5); next x ~ normal(x, 0.3); y ~ normal(x[3], 1); out z = x[3]' data >out
    agrees 'x[3]' 0.05 x
    agrees z_smooth 0.12 x_smooth
}

test_smoothing_ends_at_the_filter_whatever_the_length() {
    for rows in 1 4 5 6 49 50; do
        level_series $rows
        pfilter -s 1 -n 2000 --smooth "$LEVEL" data >out
        near "$(last x_smooth)" "$(last x)" 1e-9
        agrees x_smooth 0.15
    done
}

test_a_proposal_saves_particles_and_keeps_the_answer() {
    series 60 1 0 >data
    kalman 1 0 0 0.2 <data >exact
    set -- -s 1 -e 'var x ~ normal(0, 5); next x ~ normal(x, 1); y ~ normal(x, 0.2)' data
    pfilter "$@" -e 'propose x ~ normal((25 * y + x) / 26, 0.25)' >out
    agrees x 0.05
    near "$(last .loglik)" "$(last .loglik exact)" 0.3
    exits 3 collapsed pfilter "$@"
}

test_an_integer_state_matches_the_forward_algorithm() {
    printf '%s\n' y 0 1 4 5 3 0 6 1 0 0 >data
    pfilter -s 1 'var k ~ bernoulli(0.5); next k ~ bernoulli(k ? 0.8 : 0.1); y ~ poisson(1 + 3 * k)' data >out
    near "$(paste data <(cut -f 1 out) | awk 'NR > 1 {
        p = NR == 2 ? 0.5 : 0.1 + 0.7 * p; odds = p / (1 - p) * 4 ^ $1 * exp(-3); p = odds / (1 + odds)
        if ((p - $2) ^ 2 > worst) worst = (p - $2) ^ 2 } END { print sqrt(worst) }')" 0 0.03
}

test_inputs_are_those_of_the_arriving_row() {
    printf '%s\n' u 5 7 11 | pfilter 'var a in 0..0; var b in 0..0; next a = a + u * t; next b = a; out c = a + u' >out
    equal "$(cut -f 1,3,5 out | tr '\t\n' ', ')" 'a,b,c 0,0,5 14,0,21 47,14,58 '
}

test_constants_are_learned_from_a_long_series() {
    series 1500 0 0 | sed /NA/d >data
    pfilter -s 1 -n 2000 --smooth 'var m ~ normal(0, 30); var s ~ lognormal(0, 1); y ~ normal(m, s)' data >out
    near "$(last m)" "$(column y data | mean)" 0.012
    near "$(last m_sd)" 0.027 0.006 # one over the square root of the 1350 rows
    near "$(last s_sd)" 0.019 0.005
    equal "$(column m_smooth out | uniq | wc -l)" 1
}

test_constants_keep_their_range_and_their_modes() {
    series 400 0 0 >data
    pfilter -s 1 --quantiles 0 'var a in 0:1; var b in 0:1-a; var m in -9:9; out left = 1 - a - b; out up = m > 0
        out miss = a + b + 5 - abs(m); y ~ normal(miss, 1); y ~ normal(a + b - 1, 1)' data >out
    holds "$(column left_q0 out | sort -g | sed -n 1p) >= 0"
    near "$(last up)" 0.5 0.2
    near "$(last miss_sd)" 0.053 0.01 # one over the square root of the 360 rows
}

test_quantiles_and_particles() {
    level_series 3
    pfilter -s 1 -n 2e4 --quantiles 2.5,50 --particles cloud "$LEVEL" data >out
    near "$(last x_q50)" "$(last x exact)" 0.03
    near "$(last x_q2.5)" "$(awk 'END { print $1 - 1.96 * $2 }' exact)" 0.06
    equal "$(head -n 1 cloud)" $'x\t.step\t.log_weight'
    equal "$(wc -l <cloud)" 60001
    near "$(awk '$2 == 3 { sum += $1 * exp($3) } END { printf "%.12f", sum }' cloud)" "$(last x)" 1e-9
}

test_a_table_without_rows_gives_headers() {
    echo y | pfilter --smooth --particles cloud 'var x ~ normal(0, 1); next x = x; y ~ normal(x, 1)' >out
    equal "$(cut -f 1 out)" x
    equal "$(<cloud)" $'x\t.step\t.log_weight'
}

test_threads_do_not_change_the_bytes() {
    series 12 0 0.2 >data
    for scheme in systematic stratified residual multinomial; do
        set -- -s 7 -n 9001 --resample $scheme --smooth --quantiles 5,95 "$TREND; var c ~ normal(0, 1)" data
        pfilter -j 1 "$@" >one
        pfilter -j 4 "$@" | cmp - one
    done
    set -- -n 9001 -o rows --particles - "$TREND" data
    cmp <(pfilter -s 7 -j 1 "$@") <(pfilter -s 7 -j 4 "$@")
    [[ $(pfilter "$LEVEL" data) != "$(pfilter "$LEVEL" data)" ]]
}

test_a_row_does_not_wait_for_the_next() {
    mkfifo in out
    pfilter "$LEVEL" <in >out &
    exec 3>in 4<out
    printf 'y\n0.5\n' >&3
    read -r -t 20 _ <&4
    for row in 1 2 3; do
        read -r -t 20 _ _ step _ <&4
        equal "$step" $row
        echo 0.7 >&3
    done
    exec 3>&-
    wait $!
}

test_an_outlier_is_named_and_the_rows_go_on() {
    series 40 0.3 0 | awk -v OFS='\t' 'NR == 11 { $2 = 1e6 } 1' >data
    exits 3 'data:11: the particles collapsed' pfilter -s 1 "$LEVEL" data
    equal "$(grep -Ecv 'NA|inf' stdout)" 41
}

test_too_few_particles_collapse() {
    series 100 0 0.2 >data
    exits 3 'collapsed.*raise -n' pfilter -s 1 -n 20 "$TREND" data
    exits 3 'collapsed' pfilter -n 1 "$LEVEL" data
    pfilter -n 1 'var x ~ normal(0, 1); next x ~ normal(x, 1)' data >simulated
}

test_a_vague_prior() {
    rejsample -s 1 -n 20 'var y ~ normal(0, 1)' >data
    pfilter -s 1 -n 2000 'var x ~ normal(0, 1e4); next x ~ normal(x, 1); y ~ normal(x, 1)' data >out
    near "$(column x out | sed -n 1p)" "$(column y data | sed -n 1p)" 0.2
    near "$(column x_sd out | sed -n 1p)" 1 0.15
    near "$(column .loglik out | sed -n 1p)" -10.1293 0.2 # log(1e4 sqrt(2 pi))
}

# The rows pin down three states that hardly move, so a few particles are the parents of all.
test_a_few_families_with_even_weights_are_a_collapse() {
    rejsample -s 1 -n 100 'var y[3] ~ normal(0, 1)' >data
    exits 3 'collapsed into a few families' \
        pfilter -s 1 'var x[3] ~ normal(0, 2); next x ~ normal(x, 1e-4); y ~ normal(x, 1)' data
    holds "$(column .ess stdout | sort -g | sed -n 1p) > 100"
    pfilter -s 1 'var x[3] ~ normal(0, 2); y ~ normal(x, 1)' data >out
    near "$(column 'x[1]' out | tail -n 1)" "$(column 'y[1]' data | mean)" 0.03
}

test_an_impossible_row_is_named() {
    printf '%s\n' y 0.5 0.2 1e9 0 >data
    for smooth in --smooth --quiet; do
        exits 3 'data:4: row 3: .*impossible' pfilter $smooth 'var x ~ normal(0, 1); y ~ uniform(x - 1, x + 1)' data
        equal "$(wc -l <stdout)" 3
    done
}

test_particles_without_weight_do_no_harm() {
    printf '%s\n' y 1 1 1 | pfilter -s 1 --threshold 0 --smooth 'var x in -1:3; next x = sqrt(x) ^ 2; y ~ uniform(0, x < 1 ? 0.5 : 2)' >out
    near "$(last x)" 2 0.03
    near "$(last .loglik)" -2.7726 0.04 # half of the prior, and a half for each row
}

test_a_nan_state_names_the_statement_and_row() {
    printf '%s\n' y 1 2 >data
    exits 2 'data:3: row 2' pfilter 'var x ~ normal(0, 1); next x = sqrt(x - 1e9); y ~ normal(x, 1)' data
    grep -q 'sqrt(x - 1e9)' stderr
    exits 2 'row 2: the state x has overflowed' pfilter 'var x ~ normal(0, 1); next x = x * 1e300' data
}

test_bad_tables_and_options_are_named() {
    printf 'when,y\n2,1\n1,2\n' >backwards
    exits 1 'backwards:3: time runs backwards' pfilter --time when "$LEVEL" backwards
    exits 2 'no column named day' pfilter --time day "$LEVEL" backwards
    printf 'when,y\n2,1\nNA,2\n' >timeless
    exits 1 'timeless:3: .*no time' pfilter --time when -o rows "$LEVEL" timeless
    [[ ! -e rows ]]
    printf 'y\n1\n\n2\n' >gap
    exits 1 'NA' pfilter "$LEVEL" gap
    exits 2 'percentages' pfilter --quantiles 5,,95 "$LEVEL" gap
    exits 2 'named x_sd' pfilter "$LEVEL; out x_sd = 1" gap
    exits 2 'needs -o' pfilter --particles - "$LEVEL" gap
    exits 2 'needs -o' pfilter --particles ./rows -o rows "$LEVEL" gap
    exits 2 'needs --track' pfilter --draw a "$LEVEL" gap
}

run_tests "$@"
