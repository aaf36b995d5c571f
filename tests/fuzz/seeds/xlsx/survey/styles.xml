<s><numFmts><numFmt numFmtId="164" formatCode="[$-409]d &quot;of&quot; mmm\ yy"/></numFmts><cellXfs><xf numFmtId="0"/><xf numFmtId="164"/><xf numFmtId="47"/></cellXfs></s>
