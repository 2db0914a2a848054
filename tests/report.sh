#!/bin/bash
# Sums up the logs of unit and command-line tests, and shows those that failed.
set -u

passed=0 failed=0
for log in "$@"; do
    read -r good bad < <(awk '
        /^ok / { good++ }
        /^not ok / { bad++ }
        /^[0-9]+%: Checks:/ { bad += $5 + $7; good += $3 - $5 - $7 }
        END { if (!bad && ($0 != "status 0" || !good)) bad = 1; print good + 0, bad + 0 }' "$log")
    if ((bad)); then
        echo "FAILED $log"
        grep -Ev '^(ok|#|skipped) ' "$log"
    fi
    grep '^skipped ' "$log"
    ((passed += good, failed += bad))
done
echo "$passed passed, $failed failed"
((failed == 0))
