#!/bin/bash
# What all tools share: options, output files, pipes and signals.
# shellcheck source=tests/cli/harness.sh
. "$(dirname "$0")/harness.sh"
# shellcheck source=tests/faults/jobs.sh
. "$ROOT/tests/faults/jobs.sh"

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
    exits 2 "'nan' is not a number" mcint --tol nan
    exits 2 '-n: -1 is too small' mcint -n -1
    exits 2 'unknown option --zzzzzzzz$' mcint --zzzzzzzz
    for list in 5,,6 5x 101 -1; do
        exits 2 'is not a list of percentages' mcstat --quantiles="$list"
    done
    exits 2 'at most' mcstat --quantiles "$(seq -s , 0 0.5 100)"
    for shard in 0/2 3/2 1 1/2x 1/3000000000; do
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

test_a_closed_stream_is_not_taken_over_by_a_result() {
    mcint -v -s 1 -o out x x=0:1 2>&-
    mcint -s 1 x x=0:1 | cmp - out
    exits 1 'standard output: Bad file descriptor' sh -c 'mcint x x=0:1 >&-'
    exits 1 'standard input: Bad file descriptor' sh -c 'mcstat -o out <&-'
}

test_a_link_to_a_new_file_is_written_through() {
    chain
    mkdir folder
    ln -s result folder/link
    mcchain -o folder/link chain.txt
    [[ -L folder/link && -s folder/result ]]
    exits 1 'folder: Is a directory' mcchain -o folder chain.txt
}

test_progress_shows_on_a_terminal_alone() {
    script -qec 'sh -c "echo x; seq 3000; sleep 1.2; seq 300000" | mcint -o out x' typescript >shown
    grep -Eq $'\rmcint: [0-9]+ rows' shown
    [[ $(<shown) == *$'\r\e[K' ]]
}

test_an_ignored_signal_stays_ignored() {
    mkfifo rows
    nohup mcint -o out x rows 2>said &
    { kill -HUP $! && printf 'x\n1\n3\n'; } >rows
    wait $!
    equal "$(cell integral estimate out)" 2
}

test_threads_follow_the_environment() {
    exits 0 'threads 3,' env OMP_NUM_THREADS=3 mcint -v x x=0:1
    exits 0 'threads 2,' env OMP_NUM_THREADS=3 mcint -v -j 2 x x=0:1
}

# for_each_job CHECK: runs it on each job, with `command` set, and `last` the file or folder that is its last operand, if any.
for_each_job() {
    local job command last
    make_inputs
    mkdir out
    for job in "${JOBS[@]}"; do
        eval "command=($job)"
        last=${command[-1]}
        [[ -e $last ]] || last=
        rm -rf out/*
        "$1"
    done
}

# The same job, writing to standard output. Fails if it writes only to a folder.
without_output_option() {
    local i
    for i in "${!command[@]}"; do
        [[ ${command[i]} != -o ]] || { unset "command[i]" "command[i + 1]" && return; }
    done
    return 1
}

meets_a_full_disk_and_a_closed_pipe() {
    local status=0
    without_output_option || return 0
    exits 1 "^${command[0]}: standard output: No space left on device$" sh -c '"$@" -q >/dev/full' - "${command[@]}"
    "${command[@]}" -q >&8 2>said || status=$?
    equal "${command[0]} $status $(<said)" "${command[0]} 141 "
}

test_every_tool_meets_a_full_disk_and_a_closed_pipe() {
    mkfifo pipe
    # shellcheck disable=SC2094 # Opening a pipe to write needs a reader, which then goes.
    exec 7<>pipe 8>pipe 7<&-
    for_each_job meets_a_full_disk_and_a_closed_pipe
}

spares_and_names_its_input() {
    local file=$last
    [[ $last ]] || return 0
    [[ -f $last ]] || file=$last/1.png
    cp "$file" copy
    if without_output_option; then
        exits 1 "$file: is an input" "${command[@]}" -q -o "$file"
        cmp "$file" copy
    fi
    # Permissions would not stop root. A link to itself stops anyone.
    rm "$file"
    ln -s "${file##*/}" "$file"
    exits 1 "^${command[0]}: $file: " "${command[@]}" -q
    rm "$file"
    mv copy "$file"
}

test_every_tool_spares_its_inputs_and_names_one_that_is_unreadable() {
    for_each_job spares_and_names_its_input
}

run_tests "$@"
