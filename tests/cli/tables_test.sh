#!/bin/bash
# Tables and programs as people save them, through each tool that reads them; and the limits.
# shellcheck source=tests/cli/harness.sh
. "$(dirname "$0")/harness.sh"

# same_for_all COMMAND...: the command, given each saved form of one table as its last operand, writes the same.
same_for_all() {
    local form expected
    printf 'town\tx\ty\nLeeds\t1.5\t1200\nYork\t-2\t0.25\nLeeds\t4\t7\n' >clean
    expected=$("$@" clean | cksum)
    for form in \
        '\xef\xbb\xbf"town","x","y"\r\n"Leeds","1.5","1,200"\r\n"York","-2","0.25"\r\n"Leeds","4","7"\r\n,,\r\n' \
        'Prices, 2024;;\n;;\ntown;x;y\n;[m];€\nLeeds;1,5;1.200\nYork;−2;0,25\nLeeds;4;7\nTotal;3,5;1.207,25\n;;\nSource: the lab;;' \
        '# typed\r  town   x    y\r  Leeds 1.5 1.2e3\r\r  York -2 25%\r  town   x    y\r  Leeds +4 7.0' \
        '| town | x | y |\n|---|--:|--:|\n| Leeds | 1.5 | £1200 |\n| York | (2.0) | .25 |\n| Leeds | 4 | 7 |\n'; do
        printf '%b' "$form" >saved
        equal "$("$@" saved | cksum)" "$expected"
    done
}

test_every_tool_reads_every_form() {
    local model='var m[levels(town)] ~ normal(0, 9); x ~ normal(m[town], 1 + y)'
    same_for_all mcint -q -s 1 --tol 0.01 "$model"
    same_for_all rejsample -q -s 1 -n 3 "$model"
    same_for_all mhsample -q -s 1 -n 50 --chains 1 --maximize "$model"
    same_for_all pfilter -q -s 1 -n 100 'var m ~ normal(0, 9); x ~ normal(m * (town == "York"), 1 + y)'
    same_for_all mcgraph -q -x x -y y
    same_for_all moments
    same_for_all sweep
}

moments() {
    mcstat -q "$1" | cut -f 1-3
}

sweep() {
    mcint -q -s 1 --each "$1" 'u * x * y * (1 + (town == "York"))' u=0:1 | column estimate
}

test_what_is_left_out_is_said() {
    exits 0 ":4: the row 'Total' sums up" mcstat <(printf 'g,x\na,1\nb,2\nTotal,3\n')
    exits 0 ":4: the row 'Total' does not sum up" mcstat <(printf 'g,x\na,1\nb,2\nTotal,9\n')
    exits 0 ':2: .* units' mcstat <(printf 'g,x\n,kg\na,1\nb,2\n')
    exits 0 '"Leeds" and "LEEDS." are taken for different' \
        rejsample -n 1 'var m[levels(g)] in 0:1' <(printf 'g\nLeeds\nLEEDS.\n')
}

test_text_in_a_row_of_constants() {
    printf 'g,c\n007,1\nA1,2\n' >sweep.csv
    equal "$(mcint --digits 3 --each sweep.csv 'c + (g == "007") + 4 * (g == "A1")' x=0:1 | column estimate | xargs)" "2 6"
    exits 1 ":3: 'A1' in column g is not a number" mcint --each sweep.csv 'g * x' x=0:1
}

test_columns_and_images_in_programs() {
    equal "$(printf 'B.1,B.2,g\n1,2,a\n3,4,b\n' | mcint 'b @ [1, 10] * (G == "b")' | cell integral estimate)" 21.5
    exits 1 'column g: the value is missing' mcint 'g == "a"' <(printf 'g,x\na,1\n,2\n')
    exits 1 'differ in length' mcint 'sum(X @ [x, 1])' x=0:1 <(printf 'X.1\n1\n') <(printf 'X.2\n1\n2\n')
    exits 1 'has no rows' mcint 'sum(y) * x' x=0:1 <(printf 'y,z\n')
    printf 'P6 1 1 255 \xff\x33\x00' >dot.ppm
    near "$(mcint --image I=dot.ppm 'I(x, x, 1) + I(x, x, 2) + I(x, 0, 2) + I(x, x, 3)' x=0:1 | cell integral estimate)" 1.4 1e-6
    exits 2 'a channel is' mcint --image I=dot.ppm 'I(x, x, 4)' x=0:1
    exits 2 'an image takes' mcint --image I=dot.ppm 'I(x)' x=0:1
    exits 2 'expected NAME=FILE' mcint --image dot.ppm x x=0:1
    exits 2 'is a file, where a program should be' mcint dot.ppm x=0:1
}

# Each prior integrates to 1 when it is drawn from, and a flat one to its volume.
test_constrained_priors_are_drawn() {
    local total='1; propose u ~ uniform(0, 1)'
    near "$(rejsample -s 1 -n 2e4 --weights "var u in 0:1; var m[2] in ordered ~ normal(0, 1); $total" |
        mcint 'm[2]' | cell integral estimate)" 0.5642 0.03
    near "$(rejsample -s 1 -n 2e4 --weights "var u in 0:1; var p[3] in simplex; $total" | mcint 'p[1]^2' |
        cell integral estimate)" 0.16667 0.01
}

test_names_stay_text() {
    printf '"a b","say ""hi""","#1","=1+1","a,b;c",Zürich,"x\ty"\n1,2,3,4,5,6,7\n' | mcstat | sed 's/\t[0-9].*//' >names
    equal "$(paste -sd '|' names | sed 's/\tmean[^|]*//')" $'variable|a b|"say ""hi"""|"#1"|"=1+1"|a,b;c|Zürich|"x\ty"'
}

# shellcheck disable=SC2016 # The backquotes are a code fence.
test_a_program_pasted_from_a_page() {
    printf '\xef\xbb\xbf```\r\n# “Two” dice\rvar x in −1:1\r\nx²\xc2\xa0× (x ≥ 0)\r\n```\r\n' >pasted.mcv
    near "$(mcint -f pasted.mcv | cell integral estimate)" 0.33333 1e-3
    near "$(mcint 'exp(x)' 'x=−∞:0' | cell integral estimate)" 1 1e-3
    printf 'x\0' >wide.mcv
    exits 1 'UTF-16' mcint -f wide.mcv x=0:1
}

# repeat COUNT TEXT
repeat() {
    awk -v count="$1" -v text="$2" 'BEGIN { for (all = text; length(all) < count * length(text);) all = all all
        printf "%s", substr(all, 1, count * length(text)) }'
}

test_limits() {
    exits 1 ':1: the line is longer than the limit of 64 MiB' mcstat <(tr '\0' 1 </dev/zero || true)
    exits 1 ':1: more than the limit of 1048576 columns' mcstat --sep , <(repeat 1100000 1,)
    exits 1 'limit of 10000 states' mcchain <(repeat 10002 '0 ')
    exits 1 'limit of 10000000 bytes' mcint -f <(repeat 5000001 x+) x=0:1
    exits 2 'limit of 100000000 elements' mcint 'sum(x * (1..1e9))' x=0:1
    exits 2 'from 1 to 10000000' mcint 'sum(x)' 'x[1e8]=0:1'
    exits 2 'limited to 1250000 operations' mcint 'sum(scan(x, sin(prev) + (1..1e6)))' x=0:1
    exits 2 'nested too deeply' mcint -f <(awk 'BEGIN { for (i = 0; i < 3000; i++) print "a" i " = a" i + 1 }') a3000=0:1
}

run_tests "$@"
