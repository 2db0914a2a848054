#!/bin/bash
# What all tools share: options, output files, pipes and signals.
# shellcheck source=tests/cli/harness.sh
. "$(dirname "$0")/harness.sh"

chain() {
    printf '0.9 0.1\n0.3 0.7\n' >chain.txt
}

hidden_files() {
    find . -name '.mcvision*'
}

test_every_tool_has_help_and_a_version() {
    local source tool
    for source in "$ROOT"/cmd/*.c; do
        tool=$(basename "$source" .c)
        [[ $("$tool" -h) == "usage: $tool "* ]]
        [[ $("$tool" --version) =~ ^$tool\ \(mcvision\)\ [0-9]+\.[0-9]+\.[0-9]+$ ]]
        exits 2 "^$tool: unknown option --outptu; did you mean --output" "$tool" --outptu x
        [[ ! -s stdout ]]
    done
}

test_bad_options_are_named() {
    exits 2 'unknown option -Z' edgeprob -Z
    exits 2 '--output needs a value' edgeprob -o
    exits 2 '--quiet takes no value' edgeprob --quiet=1
    exits 2 "-j: 'two' is not a number" edgeprob -j two
    exits 2 "-j: '' is not a number" edgeprob -j ''
    exits 2 '--threads: 1.5 is not a whole number' edgeprob --threads 1.5
    exits 2 'too small: the least is 1' edgeprob -j 0
    exits 2 'too large: the most is 1024' edgeprob -j 1e9
    exits 2 "'12' is not one of 8.16" edgeprob --depth 12
    for shard in 0/2 3/2 1 1/2x; do
        exits 2 'is not K/N' edgeprob --shard "$shard"
    done
    for seed in -1 1.5 18446744073709551616; do
        exits 2 'is not a whole number from 0' mcchain --seed="$seed"
    done
}

test_runs_differ_until_the_printed_seed_is_given() {
    chain
    mcchain -v --simulate 1e3 chain.txt >first 2>said
    mcchain --simulate 1e3 chain.txt >second
    [[ $(<first) != "$(<second)" ]]
    mcchain --simulate 1e3 -s "$(sed -n 's/^mcchain: seed //p' said)" chain.txt | cmp - first
}

test_a_failed_run_keeps_the_old_output() {
    echo old >out
    printf 'x\n1\n2 3\n' >ragged
    exits 1 'ragged:3' mcstat -o out ragged
    equal "$(<out)" old
    equal "$(hidden_files)" ""
    chain
    exits 1 'absent/out: No such file' mcchain -o absent/out chain.txt
}

test_an_input_is_not_overwritten() {
    chain
    cp chain.txt copy
    exits 1 'is an input' mcchain -o ./chain.txt chain.txt
    exits 1 'is an input' sh -c 'mcchain -o chain.txt <chain.txt'
    exits 1 'is an input' sh -c 'mcchain chain.txt >>chain.txt'
    cmp chain.txt copy
}

test_a_full_disk_is_an_error() {
    chain
    exits 1 '/dev/full: No space left' mcchain -o /dev/full chain.txt
    exits 1 'standard output: No space left' sh -c 'mcchain chain.txt >/dev/full'
    exits 1 'standard output: No space left' sh -c 'mcchain --help >/dev/full'
}

test_a_write_that_fails_midway_keeps_the_old_output() {
    chain
    echo old >out
    exits 1 'out: File too large' sh -c 'ulimit -f 8; mcchain --simulate 1e5 -o out chain.txt'
    equal "$(<out)" old
    equal "$(hidden_files)" ""
}

test_a_closed_pipe_ends_a_tool_quietly() {
    chain
    for disposition in - ''; do
        (
            # shellcheck disable=SC2064 # The action is the value now: the default, then to ignore.
            trap "$disposition" PIPE
            mcchain --simulate 1e12 chain.txt 2>said || echo $? >status
        ) | head -n 2 >first
        equal "$(<status) $(wc -l <first) $(<said)" "141 2 "
        rm status
    done
}

test_a_signal_leaves_no_unfinished_file() {
    local signal status tries
    chain
    echo old >out
    for signal in HUP INT TERM KILL; do
        env --default-signal mcchain --simulate 1e9 -o out chain.txt &
        for ((tries = 0; tries < 3000; tries++)); do
            [[ -z $(find -L /proc/$!/fd/[3-9] -type f -size +1 2>/dev/null) ]] || break
            sleep 0.01
        done
        kill -s "$signal" $!
        status=0
        wait $! 2>/dev/null || status=$?
        equal "$(kill -l "$status") $(<out) $(hidden_files)" "$signal old "
    done
}

test_the_instruction_set_can_be_capped() {
    printf 'x\n1\n2\n' >table
    exits 0 'instruction set baseline' env MCVISION_ISA=baseline mcstat -v table
}

run_tests "$@"
