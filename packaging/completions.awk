# Turns one tool's --help into completions. Set `shell`, `tool`, and `models` to the names that --model takes.

# "  -n, --draws COUNT   help". After a long option the help is on the next line.
/^  (-., |    )--/ {
    count++
    letter[count] = substr($0, 3, 1) == "-" ? substr($0, 4, 1) : ""
    rest = substr($0, 9)
    gap = index(rest, "  ")
    split(gap ? substr(rest, 1, gap - 1) : rest, words, " ")
    name[count] = words[1]
    argument[count] = words[2]
    if (gap)
        rest = substr(rest, gap)
    else
        getline rest
    sub(/^ +/, "", rest)
    help[count] = rest
}

# The words that option k takes, if it has a list of them.
function choices(k,    list) {
    list = name[k] == "model" ? models : argument[k] ~ /\|/ ? argument[k] : ""
    gsub(/\|/, " ", list)
    return list
}

# What else it takes, by the name of its argument.
function paths(k) {
    return argument[k] == "DIR" ? "folders" : argument[k] == "CMD" ? "commands" : \
        argument[k] ~ /FILE|TABLE|MODEL|IMAGE|TARGET|VALUES|^V$/ || name[k] == "files-from" ? "files" : ""
}

# Puts a backslash before each character that is among `special`.
function escaped(text, special,    i, c, result) {
    for (i = 1; i <= length(text); i++) {
        c = substr(text, i, 1)
        result = result (index(special, c) ? "\\" : "") c
    }
    return result
}

function write_bash(    k, all, flag) {
    flag["files"] = " -f"; flag["folders"] = " -d"; flag["commands"] = " -c"
    print "_" tool "() {"
    print "    local word=$2 before=$3 offer=(-f)"
    print "    [[ $before != = ]] || before=${COMP_WORDS[COMP_CWORD - 2]}"
    print "    [[ $word != = ]] || word="
    print "    case $before in"
    for (k = 1; k <= count; k++) {
        all = all (k > 1 ? " " : "") "--" name[k]
        if (argument[k] != "")
            print "    " (letter[k] != "" ? "-" letter[k] " | " : "") "--" name[k] ") offer=(-W '" choices(k) "'" \
                flag[paths(k)] ") ;;"
    }
    print "    *) [[ $word != -* ]] || offer=(-W '" all "') ;;"
    print "    esac"
    print "    [[ ${offer[-1]} != -[fd] ]] || compopt -o filenames 2>/dev/null"
    print "    mapfile -t COMPREPLY < <(compgen \"${offer[@]}\" -- \"$word\")"
    print "}"
    print "complete -F _" tool " " tool
}

function write_zsh(    k, action, spec, takes) {
    action["files"] = "_files"; action["folders"] = "_files -/"; action["commands"] = "_command_names"; action[""] = " "
    print "#compdef " tool
    print "_arguments -s -S \\"
    for (k = 1; k <= count; k++) {
        spec = "[" escaped(help[k], "[]:\\") "]"
        takes = choices(k) == "" ? action[paths(k)] : paths(k) == "" ? "(" choices(k) ")" : \
            "{compadd " choices(k) "; _files}"
        if (argument[k] != "")
            spec = spec ":" escaped(argument[k], ":") ":" (argument[k] == "NAME=FILE" ? "{compset -P '*='; _files}" : takes)
        spec = "\"" escaped(spec, "\"$`\\") "\" \\"
        if (letter[k] != "")
            print "    '*-" letter[k] (argument[k] != "" ? "+" : "") "'" spec
        print "    '*--" name[k] (argument[k] != "" ? "=" : "") "'" spec
    }
    print "    '*:file:_files'"
}

function write_fish(    k, takes) {
    for (k = 1; k <= count; k++) {
        takes = paths(k) == "folders" ? "(__fish_complete_directories)" : \
            paths(k) == "commands" ? "(__fish_complete_command)" : choices(k)
        print "complete -c " tool (letter[k] != "" ? " -s " letter[k] : "") " -l " name[k] \
            (argument[k] == "" ? "" : paths(k) == "files" ? " -r -F" : " -x") (takes != "" ? " -a '" takes "'" : "") \
            " -d '" escaped(help[k], "'\\") "'"
    }
}

END {
    if (shell == "bash")
        write_bash()
    else if (shell == "zsh")
        write_zsh()
    else
        write_fish()
}
