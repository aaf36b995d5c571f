<w xmlns:r="r"><workbookPr date1904="1"/><sheet r:id="a"/><calcPr fullCalcOnLoad="1"/></w>
