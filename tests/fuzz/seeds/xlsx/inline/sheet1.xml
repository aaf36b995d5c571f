<w><row><c t="str"><v>About</v></c></row></w>
