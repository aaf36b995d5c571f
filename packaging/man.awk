# Fills a man page's @VERSION@ and @COMMANDS@ from the rows of help.awk, which follow it as a second file.
BEGIN { FS = "\t" }

function escaped(text) {
    gsub(/\\/, "\\e", text)
    gsub(/-/, "\\-", text)
    return "\\&" text
}

function add(line) { commands = commands (commands == "" ? "" : "\n") line }

NR == FNR { page[++n_lines] = $0; next }
$2 == "" { next }
$1 == "usage" { add(".SS \"" escaped("lowtide " $2 " " $3) "\"") }
$1 == "text" {
    if (previous != "usage")
        add(previous == "text" ? ".br" : ".PP")
    add(escaped($3))
}
$1 == "option" {
    add(".TP")
    add(($3 == "" ? "" : "\\fB\\-" $3 "\\fR, ") "\\fB" escaped("--" $4) "\\fR" ($5 == "" ? "" : " \\fI" escaped($5) "\\fR"))
    add(escaped($6))
}
$1 != "command" { previous = $1 }

END {
    for (i = 1; i <= n_lines; i++) {
        sub(/@VERSION@/, version, page[i])
        print page[i] == "@COMMANDS@" ? commands : page[i]
    }
}
