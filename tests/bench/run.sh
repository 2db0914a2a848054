#!/bin/bash
# Times the tools through their command lines: run.sh [TOOL...]. Each TOOL_bench.sh beside this file makes its inputs
# in an empty folder and calls `measure`.
set -eu
export LC_ALL=C
ROOT=$(cd "$(dirname "$0")/../.." && pwd)
export ROOT

# measure LABEL TOOL ARGUMENT...: the best wall time of a second's worth of runs, on one thread and on all.
measure() {
    local label=$1 tool=$2 threads start elapsed best total
    shift 2
    printf '%s\t%s' "$tool" "$label"
    for threads in 1 "$(nproc)"; do
        best=0 total=0
        while ((total < 1000000)); do
            start=${EPOCHREALTIME/./}
            "$tool" -q -j "$threads" "$@" >/dev/null || (($? == 3))
            elapsed=$((${EPOCHREALTIME/./} - start))
            total=$((total + elapsed))
            if ((best == 0 || elapsed < best)); then best=$elapsed; fi
        done
        printf '\t%d.%d' $((best / 1000)) $((best % 1000 / 100))
    done
    echo
}

printf 'tool\tjob\tms_one_thread\tms_all_threads\n'
for script in "$ROOT"/tests/bench/*_bench.sh; do
    [[ $# -eq 0 || " $* " == *" $(basename "$script" _bench.sh) "* ]] || continue
    (
        folder=$(mktemp -d)
        trap 'rm -rf "$folder"' EXIT
        cd "$folder"
        # shellcheck source=/dev/null
        . "$script"
    )
done
