#!/bin/bash
# Each job is run again and again, with each of its allocations, reads and writes spoilt in turn. It must either give
# the right result, or say what went wrong and leave nothing partial. If FAULTS is set, only that many calls of
# each kind are tried, evenly spread, and no signals are sent.
# shellcheck source=tests/cli/harness.sh
. "$(dirname "$0")/harness.sh"
# shellcheck source=tests/faults/jobs.sh
. "$ROOT/tests/faults/jobs.sh"

INJECTOR=$(dirname "$(command -v mcint)")/../tests/faults/inject.so
export ASAN_OPTIONS=verify_asan_link_order=0:exitcode=99 UBSAN_OPTIONS=exitcode=99 OMP_NUM_THREADS=1
shopt -s nullglob dotglob globstar

# attempt KIND N: sets `status` and `said`.
attempt() {
    local left=(out/*)
    ((${#left[@]} == 0)) || rm -r "${left[@]}"
    status=0
    { FAULT="$1 $2" FAULT_COUNT=calls LD_PRELOAD=$INJECTOR "${command[@]}" 2>stderr || status=$?; } 2>/dev/null
    IFS= read -rd '' said <stderr || true
}

# only_whole_files KIND: what has its final name is right. A checkpoint is judged by resuming from it.
only_whole_files() {
    local file
    for file in out/**; do
        if [[ $file == out/table && $said == "pixlabel: images/"* ]]; then
            grep -qvxFf right/table "$file" || continue # a batch goes on without the image that it names
        fi
        [[ -d $file || $file == *.checkpoint || ($1 == kill && $file == */.mcvision-*) ]] ||
            cmp -s "$file" "right/${file#out/}" || return
    done
}

# A second run finishes what the first left.
resumes() {
    local left=(out/*)
    ((${#left[@]} == 0)) || { "${command[@]}" -q && diff -rq -x '.mcvision-*' out right; }
}

# verdict KIND: prints what is wrong with the last attempt, if anything.
verdict() {
    local -A causes=([memory]='([Mm]emory|could not be loaded)' [read]=': Input/output error' [write]='out.*: No space left on device')
    local -A statuses=([interrupt]=130 [kill]=137)
    if ((status == 0)) && [[ ! ${statuses[$1]} ]]; then
        diff -rq out right >/dev/null || echo "status 0 with a wrong result"
    elif ((status == 127)) && [[ $said == "out of memory"* ]]; then
        return # the dynamic linker gives up so, while it loads a library
    elif ((status != ${statuses[$1]:-1})); then
        echo "status $status"
    elif [[ ${causes[$1]} && ! $said =~ ^(${command[0]}|.libgomp):\ .*${causes[$1]} ]]; then
        echo "a wrong message"
    elif ! only_whole_files "$1"; then
        echo "a partial or wrong file among" out/**
    elif [[ $1 != memory && $1 != read ]] && ! resumes >/dev/null; then
        echo "no resuming"
    fi
}

# spoil KIND: tries the calls of that kind, and adds what goes wrong to the file wrong.
spoil() {
    local count tries k n
    attempt "$1" 0
    read -r count <calls
    [[ $1 == read ]] || holds "$count > 0"
    tries=$((count < ${FAULTS:-count} ? count : ${FAULTS:-count}))
    echo "# $1: $tries of $count"
    for ((k = 1; k <= tries; k++)); do
        n=$((k * count / tries))
        attempt "$1" $n
        verdict "$1" >flaw
        [[ ! -s flaw ]] || echo "FAULT='$1 $n': $(<flaw): ${said:0:1500}" >>wrong
    done
}

survive() {
    local command kind status said
    eval "command=(${JOBS[$1]})"
    make_inputs
    mkdir out
    "${command[@]}" -q
    cp -r out right
    for kind in memory read write; do
        # Fontconfig does not survive a failed allocation, and passes over a file that it cannot read.
        [[ $1 == mcgraph_picture && $kind =~ memory|read ]] || spoil $kind
    done
    if [[ ! $FAULTS ]]; then
        spoil kill
        FAULT_NAMED=1 spoil interrupt
    fi
    [[ ! -e wrong ]] || fail "${JOBS[$1]}"$'\n'"$(head -n 40 wrong)"
}

for job in "${!JOBS[@]}"; do
    eval "test_$job() { survive $job; }"
done

run_tests "$@"
