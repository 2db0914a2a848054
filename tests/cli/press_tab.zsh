# usage: zsh -f press_tab.zsh FOLDER LINE
# Types LINE and Tab into a zsh on a terminal, with the completions in FOLDER, and prints what is offered.
zmodload zsh/zpty
cat >$HOME/.zshrc <<END
fpath=(${1:A} \$fpath)
autoload compinit && compinit -u -C
compadd() {
    local -a found
    [[ \${@[(I)-[ODA]]} -gt 0 ]] || { builtin compadd -O found "\$@"; print -rl -- \${(Q)found} >>$HOME/offered }
    builtin compadd "\$@"
}
tab() { zle complete-word; print FINISHED }
zle -N tab && bindkey '^I' tab
PS1=READY
END
: >$HOME/offered
ZDOTDIR=$HOME TERM=dumb zpty shell zsh -d -i
zpty -r shell seen '*READY*'
zpty -w -n shell $2$'\t'
zpty -r shell seen '*FINISHED*'
zpty -d shell
sort -u $HOME/offered | sed '/^$/d'
