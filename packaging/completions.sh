#!/bin/sh
# usage: completions.sh TOOL-FOLDER BASH-FOLDER ZSH-FOLDER FISH-FOLDER TOOL...
# Writes each tool's completions for the three shells, from its table of options as --help prints it.
set -eu
umask 022
here=$(dirname "$0") tools=$1 bash=$2 zsh=$3 fish=$4
shift 4

if ! "$tools/$1" --version >/dev/null 2>&1; then
    echo "The tools do not run here, so no completions are made. For those, set NATIVE_TOOLS to a folder of tools that do." >&2
    exit 0
fi

write() {
    printf '%s\n' "$help" | awk -v shell="$1" -v tool="$tool" -v models="$models" -f "$here/completions.awk" >"$2"
}

mkdir -p "$bash" "$zsh" "$fish"
for tool; do
    help=$("$tools/$tool" --help) models=
    case $help in
    *' --models '*) models=$("$tools/$tool" --models | awk 'NR > 1 { printf "%s%s", (NR > 2 ? " " : ""), $1 }') ;;
    esac
    write bash "$bash/$tool"
    write zsh "$zsh/_$tool"
    write fish "$fish/$tool.fish"
done
