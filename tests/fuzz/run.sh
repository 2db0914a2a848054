#!/bin/bash
# usage: run.sh BUILD SECONDS NAME...
# Runs each fuzzer for SECONDS, from the inputs in tests/fuzz/NAME/ and the words in tests/fuzz/NAME.dict where these
# exist. What it learns stays in BUILD/corpus/NAME for the next run, and an input that fails is kept as BUILD/NAME-*.
set -eu
here=$(dirname "$0") build=$1 seconds=$2
shift 2
((seconds > 0)) || exit 0

for name; do
    options=("$build/corpus/$name")
    mkdir -p "${options[0]}"
    [[ ! -d $here/$name ]] || options+=("$here/$name")
    [[ ! -f $here/$name.dict ]] || options+=("-dict=$here/$name.dict")
    TIMEFORMAT="$name: %R s, of which %U user and %S system"
    time "$build/tests/fuzz/${name}_fuzz" -max_total_time="$seconds" -timeout=20 -artifact_prefix="$build/$name-" \
        "${options[@]}" 2>"$build/$name.log" || { tail -n 60 "$build/$name.log" && exit 1; }
    tail -n 1 "$build/$name.log"
done
