<x:w xmlns:x="x"><x:row><x:c t="inlineStr"><x:is><x:t>text</x:t></x:is></x:c></x:row><row r="4"><c t="e"><f>-low</f><v>#NAME?</v></c><c t="b"><v>1</v></c></row></x:w>
