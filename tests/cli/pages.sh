# shellcheck shell=bash
# Reading the manual as a user does.

# blocks PAGE SECTION [NUMBER]: the literal blocks of that section, or one of them, less those that need ffmpeg.
blocks() {
    awk -v heading=".Sh $2" -v only="${3:-0}" '/^\.Sh / { wanted = $0 == heading }
        /^\.Ed/ { if (inside && block !~ /ffmpeg/ && (!only || only == number)) printf "%s", block; inside = 0 }
        inside { block = block $0 "\n" }
        wanted && /^\.Bd -literal/ { inside = 1; block = ""; number++ }' "$ROOT/man/$1" |
        sed 's/\\&//g; s/\\-/-/g; s/\\(aq/'\''/g; s/\\(ga/`/g; s/\\e/\\/g'
}
