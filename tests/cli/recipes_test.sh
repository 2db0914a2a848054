#!/bin/bash
# The recipes of mcvision-shards(7) give what whole runs give, and resume.
# shellcheck source=tests/cli/harness.sh
. "$(dirname "$0")/harness.sh"
# shellcheck source=tests/cli/images.sh
. "$ROOT/tests/cli/images.sh"
# shellcheck source=tests/cli/pages.sh
. "$ROOT/tests/cli/pages.sh"

prepare() {
    cp "$ROOT"/man/examples/line.* .
    scenes
}

agrees_with_whole_runs() {
    equal "$(grep -v x draws.tsv | sort -u | wc -l)" 40000
    near "$(mcint x draws.tsv | cell integral estimate)" 3 0.035
    equal "$(cat chains-?.tsv | column .chain | sort -u | xargs)" ".chain 1 2 3 4 5 6 7 8"
    mhsample -s 2 --chains 8 -f line.mcv line.tsv | mcstat >whole.tsv
    holds "($(cell b mean summary.tsv) - $(cell b mean whole.tsv))^2 < 32 * $(cell b mcse whole.tsv)^2"
    holds "($(cell integral estimate integral.tsv) - 0.746824132812427^6)^2 < 16 * $(cell integral stderr integral.tsv)^2"
    holds "$(cell integral stderr integral.tsv) < 2.5e-4 * 0.1735"
    pixlabel --areas -O whole photos | sort | diff - <(sort areas.tsv)
    diff -r whole labels
}

# The files of share 1, which a second run must leave alone.
finished() {
    stat -c '%i %y' {draws,chains,integral}-1.tsv labels/1.png
}

test_gnu_parallel() {
    export PARALLEL_HOME=$PWD
    prepare
    blocks mcvision-shards.7 "GNU PARALLEL" >recipes.sh
    mkdir -p {draws,chains,integral,areas}-3.tsv # so that share 3 fails
    bash recipes.sh 2>said || true
    rmdir ./*-3.tsv
    finished >before
    bash -e -o pipefail recipes.sh
    finished | cmp - before
    agrees_with_whole_runs
}

# The scripts are run as Slurm would run them, since a cluster is too much to ask of a test.
test_slurm_scripts() {
    local task
    prepare
    blocks mcvision-shards.7 SLURM 1 >share.sh
    blocks mcvision-shards.7 SLURM 2 >merge.sh
    chmod +x share.sh merge.sh
    SLURM_ARRAY_TASK_ID=1 SLURM_CPUS_PER_TASK=1 ./share.sh
    finished >before
    for task in 1 2 3 4; do
        SLURM_ARRAY_TASK_ID=$task SLURM_CPUS_PER_TASK=1 ./share.sh
    done
    finished | cmp - before
    ./merge.sh
    agrees_with_whole_runs
}

needs parallel test_gnu_parallel
run_tests "$@"
