<?xml version="1.0"?>
<!-- a note -->
<INDIVIDUAL n="1"><ID>s2</ID><WRITING><TITLE/><DATE>3/14/24 3:30 PM</DATE>
<TEXT><![CDATA[R&D <3 &nbsp;&#x200B;
&gt; quoted

[a link](https://example.org) "he said"]]></TEXT>
<WRITING><TEXT>[removed]</TEXT></WRITING></INDIVIDUAL>
