extends RefCounted
## Where a control's letters are. A line's box is much taller than most of them.


## The box of the text as one line, within the control.
static func line_box(control: Control, text: String) -> Rect2:
	var size: Vector2 = _font(control).get_string_size(
		_shown(control, text), HORIZONTAL_ALIGNMENT_LEFT, -1, _font_size(control)
	)
	if control is Label and (control.autowrap_mode or control.text_overrun_behavior):
		size.x = minf(size.x, control.size.x)
	return Rect2((control.size - size) * _alignment(control), size)


## The box of each letter that shows. `place` takes the control to the screen, where only `shown` is drawn.
static func boxes(control: Control, text: String, place: Transform2D, shown: Rect2) -> Array:
	var paragraph: TextParagraph = TextParagraph.new()
	paragraph.add_string(_shown(control, text), _font(control), _font_size(control))
	if control is Label and control.autowrap_mode:
		paragraph.width = control.size.x
	var alignment: Vector2 = _alignment(control)
	var top: float = (control.size.y - paragraph.get_size().y) * alignment.y
	var found: Array = []
	for line: int in paragraph.get_line_count():
		var size: Vector2 = paragraph.get_line_size(line)
		var pen: Vector2 = Vector2(
			(control.size.x - size.x) * alignment.x, top + paragraph.get_line_ascent(line)
		)
		for glyph: Rect2 in _glyphs(paragraph.get_line_rid(line), pen):
			if shown.intersects(place * glyph):
				found.append(place * glyph)
		top += size.y
	return found


static func _glyphs(line: RID, pen: Vector2) -> Array[Rect2]:
	var server: TextServer = TextServerManager.get_primary_interface()
	var found: Array[Rect2] = []
	for glyph: Dictionary in server.shaped_text_get_glyphs(line):
		var font: RID = glyph["font_rid"]
		if font.is_valid():
			var size: Vector2i = Vector2i(glyph["font_size"], 0)
			var corner: Vector2 = (
				pen + glyph["offset"] + server.font_get_glyph_offset(font, size, glyph["index"])
			)
			var box: Rect2 = Rect2(corner, server.font_get_glyph_size(font, size, glyph["index"]))
			if box.has_area():
				found.append(box)
		pen.x += glyph["advance"] * glyph["repeat"]
	return found


static func _shown(control: Control, text: String) -> String:
	return (text.to_upper() if control is Label and control.uppercase else text).strip_edges(false)


static func _font(control: Control) -> Font:
	var settings: LabelSettings = control.label_settings if control is Label else null
	return settings.font if settings and settings.font else control.get_theme_font("font")


static func _font_size(control: Control) -> int:
	var settings: LabelSettings = control.label_settings if control is Label else null
	return settings.font_size if settings else control.get_theme_font_size("font_size")


## The share of the spare room that lies to the left of the text, and above it.
static func _alignment(control: Control) -> Vector2:
	if control is Button:
		return Vector2(control.alignment % 3, 1) / 2
	return Vector2(control.horizontal_alignment % 3, control.vertical_alignment % 3) / 2
