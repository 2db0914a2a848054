#!/bin/bash
# shellcheck source=tests/cli/harness.sh
. "$(dirname "$0")/harness.sh"
# shellcheck source=tests/cli/images.sh
. "$ROOT/tests/cli/images.sh"

# marks ARGUMENT...: draws a small picture, and leaves the numbers behind it in the file `marks`.
marks() {
    mcgraph -q --width 300 "$@" >chart.png
    mcgraph -q --format tsv "$@" >marks
}

# layers ARGUMENT...: each distinct "panel mark name" of the chart.
layers() {
    marks "$@"
    awk -F'\t' 'NR > 1 && !seen[$1, $2, $3]++ { printf "%s %s %s; ", $1, $2, $3 }' marks
}

# total CONDITION FORMULA: the sum over the marks that meet the condition, both in awk.
total() {
    awk -F'\t' "NR > 1 { panel = \$1; mark = \$2; name = \$3; x = \$4; y = \$5; low = \$6; high = \$7; value = \$8
        if ($1) sum += $2 } END { printf \"%.12g\", sum }" marks
}

# table ROW...: blanks become tabs.
table() {
    printf '%s\n' "$@" | tr ' ' '\t' >table
}

normals() {
    rejsample -s 1 -n "$1" 'normal_pdf(x, 0, 1)' x=-inf:inf >draws
}

# spot CONDITION: the middle of the pixels whose r, g and b meet it, as shares of the width and height of the PNG.
spot() {
    pngtopam | pamtable | awk -F'|' "{ for (i = 1; i <= NF; i++) { split(\$i, c, \" \"); r = c[1]; g = c[2]; b = c[3]
        if ($1) { x += i / NF; y += NR; count++ } } } END { print x / count, y / count / NR }"
}

test_a_histogram_is_the_density() {
    normals 2e4
    equal "$(layers draws)" "1 bin NA; "
    near "$(total 1 'y * (high - low)')" 1 1e-9
    near "$(total 1 'x^2 * y * (high - low)')" 1 0.04
    marks --bins 4 --xrange -2:2 --counts draws
    equal "$(column low marks | xargs)" "-2 -1 0 1"
    equal "$(total 'low == 0' y)" "$(awk 'NR > 1 && $1 >= 0 && $1 < 1' draws | wc -l)"
}

test_weights_are_honoured() {
    rejsample -s 1 -n 2e4 --weights 'propose x ~ normal(0, 3); exp(1000 - (x - 2)^2)' x=-inf:inf >draws
    marks draws
    near "$(total 1 'x * y * (high - low)')" 2 0.03
    near "$(total 1 '(x - 2)^2 * y * (high - low)')" 0.5 0.03
    # Heavy points at the top left and light ones at the bottom right, as markers and as a cloud.
    local rows x y
    for rows in 40 4000; do
        awk -v n=$rows 'BEGIN { print "a b .log_weight"; for (i = 0; i < n; i++)
            print i % 2 + rand() / 9, 1 - i % 2 + rand() / 9, i % 2 * -30 }' >points
        read -r x y < <(mcgraph --xrange -1:2 --yrange -1:2 --width 300 points | spot 'b > r + 20')
        holds "$x < 0.5 && $y < 0.35"
    done
}

test_whole_numbers_names_and_rounded_values_get_fair_bins() {
    table k 1 2 2 5
    marks table
    equal "$(cut -f 4,5 marks | xargs)" "x y 1 0.25 2 0.5 3 0 4 0 5 0.25"
    table town York Leeds York York
    marks table
    equal "$(cut -f 4,5 marks | xargs)" "x y York 0.75 Leeds 0.25"
    awk 'BEGIN { print "v"; for (i = 0; i < 5000; i++) print i % 100 / 10 }' >tenths
    marks tenths
    equal "$(column y marks | sed '$d' | sort -u | wc -l)" 1
    table v 2.5 2.5 2.5
    marks table
    equal "$(cut -f 4,5 marks | xargs)" "x y 2.5 1"
}

test_a_far_tail_is_left_off_but_a_far_mode_is_not() {
    rejsample -s 1 -n 2e4 'cauchy_pdf(x, 0, 1)' x=-inf:inf >draws
    marks draws
    equal "$(total 'x > 100 || x < -100' 1)" 0
    near "$(total 'low <= 0 && high > 0' y)" 0.31 0.04
    rejsample -s 1 -n 2e4 '0.97 * normal_pdf(x, 0, 1) + 0.03 * normal_pdf(x, 100, 1)' x=-inf:inf >draws
    marks draws
    near "$(total 'x > 50' 'y * (high - low)')" 0.03 0.005
}

test_a_curve_is_scaled_unless_it_is_a_density() {
    normals 5000
    marks --curve 'exp(-x^2 / 2)' --curve 'normal_pdf(x, 0, 5)' --xrange -4:4 draws
    near "$(total 'name ~ /scaled/ && x == 0' y)" 0.3989 0.002
    near "$(total 'name ~ /^normal/ && x == 0' y)" 0.0797885 1e-6
    marks --curve 'exp(-x^2 / 2)' --unscaled --xrange -4:4 draws
    near "$(total 'mark == "line" && x == 0' y)" 1 1e-9
    rejsample -s 1 -n 2000 'var k ~ poisson(3); var s ~ lognormal(0, 1)' >draws
    marks -x k --curve 'poisson_pdf(k, 3)' draws
    near "$(total 'mark == "point" && x == 0' y)" 0.049787 1e-6
    marks -x s --log x --xrange 0.01:100 --curve 'lognormal_pdf(x, 0, 1)' draws
    near "$(total 'mark == "line" && x > 0.999 && x < 1.001' y)" 0.9186 0.001
    near "$(total 'mark == "bin"' 'y * log(high / low) / log(10)')" 1 1e-9
    equal "$(layers -k hist --curve 'exp(-s)' draws)" "1 bin NA; 2 bin NA; 2 line exp(-s), scaled; "
    marks -k curve --curve 'x^3' --xrange -2:2
    equal "$(total 'x == -2' y)" -8
}

test_rejected_draws_stand_on_the_accepted() {
    rejsample -s 1 -n 5000 --all -M 3 'propose x ~ normal(0, 2); normal_pdf(x, 0, 1)' x=-inf:inf >draws
    marks draws
    near "$(total 'name == "accepted"' 'y * (high - low)')" 1 0.001
    near "$(total 'name == "rejected"' 'y * (high - low)')" 2 0.1
}

test_chains_get_traces_and_two_runs_stay_apart() {
    mhsample -q -s 1 -n 50 --warmup 50 --chains 2 'var z[2] ~ normal(0, 1)' >draws || true
    equal "$(layers draws)" "$(printf '%s chain 1; %s chain 2; ' '1 line'{,} '2 bin'{,} '3 line'{,} '4 bin'{,})"
    equal "$(total 'panel == 3 && name == "chain 2" && x == 50' y)" "$(tail -n 1 draws | awk '{ printf "%.12g", $2 }')"
    [[ $(layers -y 'z[1]' draws draws) == *"line chain 4"* ]]
    equal "$(layers --curve 'normal_pdf(x, 0, 1)' draws | grep -o '. [bl]in' | xargs)" "1 bin 1 lin 2 bin 2 lin"
    equal "$(layers -k pairs -y z draws)" "1 bin NA; 2 point NA; 3 bin NA; "
    equal "$(layers -x 'z[1]' -y 'Z[2]' draws)" "1 point NA; "
    equal "$(layers -k trace -x 'z[1]' -y 'z[2]' draws)" "1 line chain 1; 1 line chain 2; "
    printf '%s\n' lp__,a 0,100 0,100 '# Adaptation terminated' 0,1.5 0,2.5 >stan.csv
    marks stan.csv
    equal "$(total 'mark == "line"' y)" 4
}

test_a_sampled_sd_is_a_variable() {
    rejsample -s 1 -n 200 'var mean ~ normal(0, 1); var sd ~ exponential(1)' >draws
    equal "$(layers draws)" "1 point NA; "
    table 'mean sd .chain' '1 2 1' '3 1 1'
    equal "$(layers table)" "1 line NA; 2 bin NA; 3 line NA; 4 bin NA; "
}

test_a_filter_gets_bands_and_its_particles_a_mean() {
    pfilter -s 1 -n 300 --smooth --quantiles 5,95 --particles cloud -f "$ROOT"/man/examples/{level.mcv,readings.tsv} >rows
    equal "$(layers rows)" "1 band 5–95%; 1 line filtered; 1 band ± 2 sd; 1 line smoothed; "
    near "$(total 'name == "5–95%" && x == 21' high)" "$(column level_q95 rows | tail -n 1)" 1e-9
    near "$(total 'name == "± 2 sd" && x == 1' 'high - low')" "$(column level_smooth_sd rows | awk 'NR == 1 { print 4 * $1 }')" 1e-4
    marks cloud
    near "$(total 'name == "mean" && x == 21' y)" "$(column level rows | tail -n 1)" 1e-9
    equal "$(mcgraph --frames .step --width 100 cloud | count_pngs)" 21
    table 'day y' '2024-01-01 1' '2024-01-05 2'
    pfilter -n 99 --time day --particles cloud 'var a ~ normal(0, 2); var b ~ normal(0, 1); y ~ normal(a, 2)' table >rows
    equal "$(layers rows)" "1 band ± 2 sd; 1 line NA; 2 band ± 2 sd; 2 line NA; "
    equal "$(column x marks | head -n 1)" 1704067200
    equal "$(layers cloud)" "1 point particles; 1 line mean; 2 point particles; 2 line mean; "
}

test_estimates_get_intervals() {
    table 'name estimate stderr evals' 'integral 3 0.5 100' 'a 1e9 1 100'
    equal "$(layers table)" "1 interval ± 2 stderr; 1 point NA; 2 interval ± 2 stderr; 2 point NA; "
    equal "$(total 'x == "integral"' high)" 4
    table 'k c' '1 3' '1 1' '1 2' '2 3' '2 1' '2 2'
    mcint --each table 'k * x^c' x=0:1 >sweep
    equal "$(layers sweep)" "1 band ± 2 stderr; 1 line k = 1; 1 line k = 2; "
    equal "$(awk '$2 == "line" { print $6 }' marks | xargs)" "1 2 3 1 2 3"
    table 'variable mean sd mcse q5 q50 q95 rhat' 'a 1 1 0.1 -1 1 3 1' 'b 2 1 0.1 0 2 5 1.2'
    equal "$(layers table)" "1 interval 5–95%; 1 point NA; 1 point rhat above 1.01; "
    equal "$(total 'name ~ /rhat/' y)" 2
}

test_the_other_tools_get_their_charts() {
    table 'state probability' '1 0.75' '2 0.25'
    equal "$(layers table)" "1 bar NA; "
    table 'state a b' 'a 0.9 0.1' 'b 0.3 0.7'
    marks table
    equal "$(total 'mark == "cell" && y == "b" && x == "a"' value)" 0.3
    table 'truth a b .other' 'a 5 1 0' 'b 2 7 3'
    marks table
    equal "$(total 'y == "b" && x == ".other"' value)" 3
    table 'property value' 'states 3' 'irreducible yes' 'period 1'
    equal "$(layers table)" "1 cell NA; "
    table 'threshold recall precision f' '0.1 0.9 0.5 0.64' '0.5 0.7 0.8 0.75' '0.9 0 NA 0'
    equal "$(layers table)" "1 line NA; 1 point best F, 0.750 at threshold 0.5; "
    table 'file sky road' 'a.jpg 0.25 0.75' 'b.jpg 1 0'
    marks table
    equal "$(total 'name == "road" && x == "a.jpg"' low)" 0.25
    awk 'BEGIN { print "file,sky,road"; for (i = 0; i < 200; i++) print i ".jpg," i % 7 / 8 "," 1 - i % 7 / 8 }' >areas
    equal "$(layers areas)" "1 bar sky; 1 bar road; "
    table 'fold measure training held_out' '1 a 0.9 0.8' '1 b 0.7 0.6' 'mean a 0.9 0.8' 'mean b 0.7 0.6'
    equal "$(layers table)" "1 point training; 1 point held_out; 2 point training; 2 point held_out; "
    table 'frame id x y w h confidence' '1 1 0 0 4 6 1' '2 1 10 0 4 6 0.5'
    equal "$(layers table)" "1 line id 1; 1 line first box; 1 line last box; 2 line id 1; "
    equal "$(total 'panel == 1 && name == "id 1"' 'x + 100 * y')" 614
    png 60 50 'x + 3 * y' | pixfeat --table smooth:1 >pixels
    equal "$(layers pixels)" "1 cell NA; "
    near "$(total 'x == 20.5 && y == 10.5' '255 * value')" 50 0.1
    pixtrain --edges --dump hist >dump
    [[ $(layers dump) == "1 line edge; 2 line edge; "* ]]
    pixtrain --dump outdoor >dump
    [[ $(layers dump) == *"1 bar conv3x3; "* ]]
}

test_ordinary_tables_get_their_charts() {
    table 'a b' '1 5' '3 4' '2 9'
    equal "$(layers table)" "1 point NA; "
    table 'year a b' '2001 5 6' '2002 NA 7' '2003 9 4'
    equal "$(layers table)" "1 line a; 1 line b; "
    table 'day a b' '2024-01-02 5 6000' '2024-01-01 6 9000'
    equal "$(layers --xrange 2024-01-01T00:00:2024-01-03T12:00 table)" "1 line NA; 2 line NA; "
    table 'year land v' '1 UK 5' '1 FR 4' '2 UK 6' '2 FR 1'
    equal "$(layers table)" "1 line UK; 1 line FR; "
    equal "$(layers --panel land table)" "1 line NA; 2 line NA; "
    equal "$(layers -x land -y v table)" "1 point NA; "
    equal "$(layers -k bar -x land -y v table)" "1 bar NA; "
    equal "$(total 'x == "UK" && low > 0' high)" 11
    equal "$(layers -k matrix -x year -y land -c v table)" "1 cell NA; "
    table 'id v v_lo v_hi e' '007 5 4 7 1' 'A1 2 1 3 2' 'B2 2 1 3 2'
    equal "$(layers -y v table)" "1 interval v_lo to v_hi; 1 point NA; "
    equal "$(column x marks | head -n 1)" 007
    equal "$(layers -k interval -y v --error none table)" "1 point NA; "
    marks -y v --error e table
    equal "$(total 'x == "A1"' high)" 6
    marks -k bar -y v --band e,v_hi table
    equal "$(total 'mark == "interval" && x == "A1"' low)" 2
    printf ',a,b,c\n0,3,1,2\n1,1,2,5\n2,2,7,1\n' >pandas.csv
    equal "$(layers pandas.csv)" "1 bin NA; 2 point NA; 3 bin NA; 4 point NA; 5 point NA; 6 bin NA; "
    equal "$(layers -k hist -y a,b pandas.csv)" "1 bin a; 1 bin b; "
    equal "$(layers --size c pandas.csv)" "1 point NA; "
    equal "$(layers -k scatter -x .row -y a -y b pandas.csv)" "1 point a; 1 point b; "
    table v 1 2
    printf 'w\n7\n8\n9\n' >other
    marks -k line -y v,w table other
    equal "$(total 'name == "w"' 'x * y')" 50
    cp table copy
    equal "$(layers -c .file table copy)" "1 bin table; 1 bin copy; "
}

test_sizes_are_areas() {
    local x y
    table 'a b s' '0 0 1' '1 1 9'
    read -r x y < <(mcgraph --size s -x a -y b --xrange -1:2 --yrange -1:2 --width 600 table | spot 'b > r + 60')
    near "$x" 0.655 0.025 # nine tenths of the way from one to the other
    table 'a b .log_weight' '0 0 0' '1 1 -9'
    read -r x y < <(mcgraph --size .log_weight --xrange -1:2 --yrange -1:2 --width 600 table | spot 'b > r + 60')
    near "$x" 0.4 0.025
    awk 'BEGIN { print "a b s"; for (i = 0; i < 6e4; i++) print i % 7, i % 11, 1 }' >table
    equal "$(mcgraph --size s --format tsv table | wc -l)" 50001
}

test_many_groups_share_a_grey_or_a_ramp() {
    awk 'BEGIN { print "t g k v"; for (i = 0; i < 80; i++) print int(i / 20), "g" i % 20, i % 20, i * 7 % 13 }' >table
    [[ $(layers -x t -y v -c g table) == "1 line 9 others; 1 line g0; "*"1 line g10; " ]]
    equal "$(layers -x t -y v -c k table)" "1 line NA; "
    equal "$(layers -k scatter -x t -y v -c g table)" "1 point NA; "
    equal "$(layers -k pairs -y t,v -c k table)" "1 bin NA; 2 point NA; 3 bin NA; "
    mcgraph -k bar -x g -y k,v --panel t --format tsv table >marks
    equal "$(total 'panel == 4 && name == "k"' y)" 190
    seq 27 | xargs -n 9 >table
    exits 0 'only the first 8 of 9 variables' mcgraph -k pairs --format tsv table
}

test_sweeps_runs_and_unlike_variables_are_laid_out() {
    { echo a b c && printf '%s\n' {1,2}' '{1,2,3}' '{1,2,3,4}; } >table
    mcint --each table 'a * b * c * x' x=0:1 >sweep
    equal "$(layers sweep | grep -o '. line b = 3' | xargs)" "1 line b = 3 2 line b = 3"
    near "$(total 'panel == 2 && name == "b = 3" && x == 4' y)" 12 0.01
    table 'name estimate stderr evals' 'integral 3 0.5 100' 'integral 3.1 0.1 2500'
    equal "$(layers table)" "1 band ± 2 stderr; 1 line NA; "
    table 'variable mean sd mcse' 'a 1 0.01 0' 'b 900 20 0'
    equal "$(layers table)" "1 interval ± 2 sd; 1 point NA; 2 interval ± 2 sd; 2 point NA; "
    table 'x x_sd y y_sd .step .ess .loglik' '1 1 1 1 1 9 0' '3 1 2 1 2 9 0' '2 1 3 1 3 9 0'
    marks -x x -y y table
    equal "$(column x marks | xargs)" "1 3 2"
    table 'when v' '10:00 1' '10:30 -2' '11:00 3'
    marks -k bar table
    equal "$(column x marks | xargs)" "10:00:00 10:30:00 11:00:00"
    table 'a b .logp' '2 1 0'
    equal "$(layers table)" "1 cell NA; "
}

test_a_stipple_is_the_right_way_up() {
    local x y
    png 80 40 '(x < 20 && y < 10) * 254 + 1' >corner.png
    rejsample -s 1 -n 5000 --image corner.png >points
    mcgraph --width 400 points >stipple.png
    read -r x y < <(spot 'r < 27' <stipple.png)
    holds "$x < 0.4 && $y < 0.35"
    table 'x y' '70 5'
    mcgraph --width 400 --over corner.png table >over.png
    read -r x y < <(spot 'r > b + 100' <over.png)
    holds "$x > 0.8 && $y < 0.25"
    read -r x y < <(spot 'r == 1' <over.png)
    holds "$x > 0.5 && $y > 0.4"
}

test_one_odd_row_in_a_long_line_shows() {
    local x y
    awk 'BEGIN { print "t v"; for (i = 0; i < 5e4; i++) print i, (i == 37501) }' >spike
    mcgraph --yrange 0.5:1 --width 400 spike >spike.png
    read -r x y < <(spot 'b > r + 20' <spike.png)
    holds "$x > 0.7 && $x < 0.8"
}

test_each_format_is_whole_and_the_same_each_time() {
    rejsample -s 1 -n 4000 'var a ~ normal(0, 1); var b ~ normal(a, 1); out c = a * b' >draws
    mcgraph -x a -y b -c c --width 333 --height 222 --dark draws | pngtopam >chart.ppm
    equal "$(pamfile -size chart.ppm)" "333 222"
    mcgraph -x a -y b --width 200 -o chart.SVG draws
    equal "$(tail -n 1 chart.SVG)" "</svg>"
    mcgraph -x a --width 1000 --scale 4 --format svg draws | grep -c 'width="250pt"' >/dev/null
    mcgraph -x a -o chart.pdf draws
    equal "$(head -c 5 chart.pdf)$(tail -n 1 chart.pdf)" "%PDF-%%EOF"
    mcgraph -x a -j 3 --format pdf draws | cmp - chart.pdf
}

test_any_bytes_and_any_numbers_are_drawn() {
    local format
    printf 'caf\xe9 <b>&,\xef\xbf\xbf\xed\xa0\x80\x01 東京 %0500d\n1,2\n3,1\n2,5\n' 1 >odd.csv
    for format in png svg pdf; do
        mcgraph --format $format --width 300 -t $'\xff</svg><script>%n' --font $'\xfe' odd.csv >chart.$format
    done
    [[ $(<chart.svg) != *"<script"* && $(<chart.svg) != *"<b>"* ]]
    # What follows a bad byte is still written.
    [[ $(mcgraph --width 200 -t $'\xffa' odd.csv | cksum) != "$(mcgraph --width 200 -t $'\xffb' odd.csv | cksum)" ]]
    table 'a b c' '1.7e308 5e-324 1' '-1.7e308 1e-320 1.0000000000000002' '0 inf 1' '1 NA 1'
    marks table
    marks -k line --log y -x a -y b,c table
    marks -k hist -y a table
    equal "$(total 1 y)" 4
}

test_any_kind_of_any_table_is_drawn_or_refused() {
    local file kind options status drawn=0
    printf '%s\n' a,b,c,d u,1,2024-01-01,-1 v,NA,2024-03-01,2 u,4,NA,0.5 NA,2,2025-01-01,inf >mixed
    printf '%s\n' a,b,c,.log_weight 1,5,0,0 2,3,1,-1 3,9,1,-inf 4,1,0,-2 >weighted
    printf '%s\n' a,b,b_sd,c,.chain,.iteration 1,5,1,p,1,1 2,3,1,q,1,2 3,9,1,p,2,1 >chained
    for file in mixed weighted chained; do
        for kind in auto hist scatter trace line pairs bar interval matrix; do
            for options in '' '-c c --dark --log xy' '-x a -y b -c c' '-y b --panel a --curve x --counts --equal'; do
                status=0
                # shellcheck disable=SC2086
                mcgraph -q -k $kind $options --format tsv $file >marks 2>stderr || status=$?
                ((status == 0)) && [[ $(<marks) == *$'\n1\t'* ]] && ((++drawn)) && continue
                [[ $status == [12] && $(<stderr) == "mcgraph: "* ]] || fail "-k $kind $options $file: status $status"
            done
        done
    done
    holds "$drawn > 85"
}

test_mistakes_are_named() {
    table 'speed kind' '1.5 a' '2.x b' '3 a'
    exits 1 "table:3: '2.x' in column speed is not a number" mcgraph table
    exits 2 "no column 'sped'; did you mean 'speed'" mcgraph -x sped table
    table 'v kind w' '-1 a NA' '-2 b NA' 'NA b NA'
    exits 0 'v is missing in 1 of 3 rows' mcgraph -x v table
    exits 1 'column w has no values' mcgraph -x w table
    exits 1 'column v has no positive value' mcgraph -x v --log x table
    exits 1 'column kind holds text' mcgraph -k bar -x v -y kind table
    exits 1 'negative values' mcgraph -k scatter -x v -y v --size v table
    exits 2 "'exq'" mcgraph -x v --curve 'exq(x)' table
    exits 2 'has no value from' mcgraph -x v --curve 'log(x)' table
    exits 2 'reversed' mcgraph --xrange 2:1 table
    exits 2 'not LO:HI' mcgraph --xrange 2 table
    exits 2 'not a finite number' mcgraph --xrange a:1 table
    exits 2 'must be above 0' mcgraph -x v --log y --yrange 0:1 table
    exits 2 'LOW,HIGH' mcgraph --band v table
    exits 2 'needs --curve' mcgraph -k curve
    exits 2 'SVG holds one picture' mcgraph --frames kind -o a.svg table
    exits 2 'the formats are' mcgraph -o a.jpg table
    exits 1 'is an input' mcgraph -q -x v -o table table
    printf 'v\tz\n1\t2\n' >other
    exits 1 'shares the column' mcgraph table other
    exits 1 'no rows' mcgraph <<<'a,b'
    exits 1 'weight of zero' mcgraph <<<$'a,.log_weight\n1,-inf'
    equal "$(echo a.*)" "a.*"
}

run_tests "$@"
