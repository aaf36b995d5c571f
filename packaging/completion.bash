# Completion for lowtide in bash. Where it offers nothing, bash offers file names.
_lowtide_choices='@CHOICES@'

_lowtide_after() {
    local before word
    while IFS='|' read -r before word _; do
        [[ $before != "$1" ]] || echo "$word"
    done <<<"$_lowtide_choices"
}

_lowtide() {
    local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} command='' next choices
    # Bash makes three words of --format=csv.
    [[ $current != = ]] || current=''
    [[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]}
    for ((next = 1; next < COMP_CWORD; next++)); do
        [[ ${COMP_WORDS[next]} != -* && $(_lowtide_after "${command:+$command }${COMP_WORDS[next]}") ]] || break
        command+=${command:+ }${COMP_WORDS[next]}
    done
    choices=$(_lowtide_after "$command $previous")
    if [[ $choices && $previous == -* ]]; then
        choices=${choices#\*}
    elif [[ $current == -* ]]; then
        choices=$(_lowtide_after "$command")
    elif ((next == COMP_CWORD)); then
        choices=$(_lowtide_after "$command" | grep -v '^-')
    fi
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$current")
}

complete -o default -F _lowtide lowtide
