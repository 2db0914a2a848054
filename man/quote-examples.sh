#!/bin/bash
# Prints mcvision-tutorial.7 with its pipelines copied afresh from the scripts in examples/, where they are edited.
# A script is cut at its empty lines, and the page takes one piece, less the comment above it, at each block that
# follows the line .\" quote NAME.sh
set -euo pipefail
cd "$(dirname "$0")"

awk 'function quote(script,    line, lines) {
        if (!(script in begun))
            while ((begun[script] = (getline line <script)) > 0 && line != "") continue
        while ((getline line <script) > 0 && line != "")
            if (lines || line !~ /^#/) {
                gsub(/\\/, "\\\\e", line)
                gsub(/-/, "\\\\-", line)
                gsub(/\047/, "\\\\(aq", line)
                gsub(/\^/, "\\\\(ha", line)
                gsub(/~/, "\\\\(ti", line)
                print line
                lines++
            }
        if (!lines) fail(script " has too few pieces")
    }
    function fail(message) { print message >"/dev/stderr"; failed = 1 }
    /^\.Ed/ { script = inside = "" }
    !inside { print }
    /^\.\\" quote / { script = "examples/" $3 }
    /^\.Bd/ && script { quote(script); inside = 1 }
    END {
        for (script in begun) if ((getline <script) > 0) fail(script " has a piece that is not quoted")
        exit failed
    }' mcvision-tutorial.7
