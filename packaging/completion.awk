# Fills a completion script's @CHOICES@ from the rows of help.awk, which come before it as a first file.
# A choice is a line "BEFORE|WORD|DESCRIPTION": after the words BEFORE, WORD may come. BEFORE is a command, or a
# command and one of its options; the choice "*" says that the option's value is free.
BEGIN { FS = "\t" }

function add(before, word, description) {
    if (seen[before "|" word]++)
        return
    gsub(/'/, shell == "fish" ? "\\'" : "'\\''", description)
    choices = choices (choices == "" ? "" : "\n") before "|" word "|" description
}

# A description that ends like ": int8 or fp32" lists the values.
function add_values(before, description,    values, count, i) {
    gsub(/ \([^)]*\)/, "", description)
    if (!sub(/.*: /, "", description))
        description = "*"
    sub(/,? or an? .*/, "", description)
    if (description !~ /^[a-z0-9-]+((, | or |, or )[a-z0-9-]+)+$/)
        description = "*"
    count = split(description, values, /,? or |, /)
    for (i = 1; i <= count; i++)
        add(before, values[i], "")
}

NR == FNR && $1 == "usage" { add($2, "--help", "Show the options") }
NR == FNR && $1 == "command" {
    if (split($2, words, " ") == 1) {
        add("", $2, $3)
    } else {
        groups[words[1]]
        add(words[1], words[2], $3)
    }
}
NR == FNR && $1 == "option" {
    add($2, "--" $4, $6)
    if ($5 != "")
        add_values($2 " --" $4, $6)
    if ($5 != "" && $3 != "")
        add_values($2 " -" $3, $6)
}
NR == FNR { next }

match($0, /@CHOICES@/) {
    add("", "--version", "Show the version")
    for (group in groups)
        add("", group, "One of the " group " commands")
    $0 = substr($0, 1, RSTART - 1) choices substr($0, RSTART + RLENGTH)
}
{ print }
