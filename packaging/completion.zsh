#compdef lowtide
local table='@CHOICES@'
local -a rows=("${(@f)table}") choices
local command previous=${words[CURRENT - 1]} next

# Sets `choices` to WORD:DESCRIPTION for what may follow these words.
_lowtide_after() {
    choices=(${(M)rows:#"$1|"*})
    choices=(${${${choices#*|}/|/:}%:})
    (($#choices))
}

for ((next = 2; next < CURRENT; next++)); do
    [[ $words[next] != -* ]] && _lowtide_after "${command:+$command }$words[next]" || break
    command+=${command:+ }$words[next]
done
[[ $PREFIX != --*=* ]] || { previous=${PREFIX%%=*} && compset -P 1 '*='; }
if [[ $previous == -* ]] && _lowtide_after "$command $previous"; then
    choices=(${choices:#\*})
else
    _lowtide_after "$command"
    if [[ $PREFIX != -* ]]; then
        ((next == CURRENT)) && choices=(${choices:#-*}) || choices=()
    fi
fi
_describe lowtide choices || _files
