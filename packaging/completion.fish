# Completion for lowtide in fish.
set -g __lowtide_choices (string split \n -- '@CHOICES@')

# Prints WORD<tab>DESCRIPTION for what may follow these words.
function __lowtide_after
    string replace -rf -- '^'(string escape --style=regex -- "$argv")'\|([^|]*)\|' '$1'\t $__lowtide_choices
end

function __lowtide_complete
    set -l words (commandline -opc)[2..-1]
    set -l current (commandline -ct)
    set -l previous "$words[-1]"
    set -l command
    set -l prefix ''
    while set -q words[1]; and not string match -q -- '-*' $words[1]; and __lowtide_after $command $words[1] >/dev/null
        set -a command $words[1]
        set -e words[1]
    end
    if string match -q -- '--*=*' $current
        set previous (string split -m 1 = -- $current)[1]
        set prefix $previous=
    end
    if string match -q -- '-*' $previous; and set -l values (__lowtide_after $command $previous)
        string match -v -- '\**' $values | string replace -r '^' -- $prefix
    else if string match -q -- '-*' $current
        __lowtide_after $command
    else if not set -q words[1]
        __lowtide_after $command | string match -v -- '-*'
    end
end

complete -c lowtide -a '(__lowtide_complete)'
complete -c lowtide -n __fish_use_subcommand -f
