<w><row r="1"><c r="A1" t="s"><v>0</v></c><c t="s"><v>1</v></c><c t="s"><v>2</v></c></row>
<row r="2"><c r="A2"><v>7.0</v></c><c s="1"><v>45292.5</v></c><c t="s"><v>3</v></c><c s="2"><v>0.001</v></c></row>
<row r="3"><c r="C3"><f>A1</f><v>0</v></c></row><mergeCell ref="A2:A3"/></w>
