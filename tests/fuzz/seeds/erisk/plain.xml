<INDIVIDUAL>
<ID>s1</ID>
<WRITING>
<TITLE> Tired </TITLE>
<DATE> 2020-01-14 10:00:00 </DATE>
<INFO> reddit post </INFO>
<TEXT> I can’t sleep &amp; eat </TEXT>
</WRITING>
<WRITING>
<TITLE></TITLE>
<DATE> 2020-01-15 10:00:00 </DATE>
<INFO> reddit post </INFO>
<TEXT> Better </TEXT>
</WRITING>
</INDIVIDUAL>
