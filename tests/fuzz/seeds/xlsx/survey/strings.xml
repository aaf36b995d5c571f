<s><si><t>person</t></si><si><t>date</t></si><si><t>text</t></si><si><r><t>a_x000D_</t></r><r><t>_xD83D__xDE2D_</t></r><rPh><t>b</t></rPh></si></s>
