<w><sheet id="a" state="visible"/><sheet id="b"/></w>
