-- Notes where a LÖVE game prints its text, also on canvases, and where it draws small pictures.
local C, json = ...
local graphics, type, pcall, select, min, max = love.graphics, type, pcall, select, math.min, math.max
local MOST_TEXTS, MOST_THINGS, SMALLEST_THING, LARGEST_THING = 300, 48, 12, 400
local place_of, get_canvas, get_font = graphics.transformPoint, graphics.getCanvas, graphics.getFont
local on_screen, shown, things, shown_things = {}, {}, {}, {}
local on_objects, names = setmetatable({}, { __mode = "k" }), setmetatable({}, { __mode = "k" })

local function words_of(text)
  if type(text) ~= "table" then return text .. "" end
  local parts = {}
  for index = 1, #text do
    if type(text[index]) ~= "table" then parts[#parts + 1] = text[index] end
  end
  return table.concat(parts)
end

local function texts_here()
  local canvas = get_canvas()
  if type(canvas) == "table" then canvas = canvas[1] end
  if not canvas then return on_screen end
  on_objects[canvas] = on_objects[canvas] or {}
  return on_objects[canvas]
end

-- The last arguments are those that `draw` and `print` take.
local function put(list, words, left, top, width, height, x, y, _, across, down, origin_x, origin_y)
  if type(x) == "userdata" then x, y = x:transformPoint(0, 0) end
  across = across or 1
  left, top, down = left - (origin_x or 0), top - (origin_y or 0), down or across
  local x1, y1 = place_of((x or 0) + left * across, (y or 0) + top * down)
  local x2, y2 = place_of((x or 0) + (left + width) * across, (y or 0) + (top + height) * down)
  local box = { words, min(x1, x2), min(y1, y2), max(x1, x2) - min(x1, x2), max(y1, y2) - min(y1, y2) }
  if box[2] - box[2] == 0 and box[3] - box[3] == 0 and #list < MOST_TEXTS then list[#list + 1] = box end
  return box
end

local function lines_of(font, text, limit, align)
  local words, lines = words_of(text), {}
  if not limit then return { { words, 0, 0, font:getWidth(words), font:getHeight() * select(2, words:gsub("\n", "")) + font:getHeight() } } end
  for row, line in ipairs(select(2, font:getWrap(words, limit))) do
    local width = font:getWidth(line)
    local left = align == "center" and (limit - width) / 2 or align == "right" and limit - width or 0
    lines[row] = { line, left, (row - 1) * font:getHeight() * font:getLineHeight(), width, font:getHeight() }
  end
  return lines
end

local function put_all(lines, ...)
  local list = texts_here()
  for _, line in ipairs(lines) do put(list, line[1], line[2], line[3], line[4], line[5], ...) end
end

local function is_a(value, kind) return type(value) == "userdata" and value:typeOf(kind) end

-- On the screen, only the last frame of a step matters.
local function is_wanted() return C.playtroupe_is_closing ~= 0 or get_canvas() end

local notes = {}

function notes.print(text, ...)
  if not is_wanted() then return end
  if is_a(..., "Font") then return put_all(lines_of(..., text), select(2, ...)) end
  put_all(lines_of(get_font(), text), ...)
end

function notes.printf(text, ...)
  if not is_wanted() then return end
  local has_a_font = is_a(..., "Font")
  local font, rest = has_a_font and ... or get_font(), has_a_font and 2 or 1
  local x, y, limit, align = select(rest, ...)
  if type(x) == "userdata" then return put_all(lines_of(font, text, y, limit), x) end
  put_all(lines_of(font, text, limit, align), x, y, select(rest + 4, ...))
end

function notes.draw(object, ...)
  if on_objects[object] then return put_all(on_objects[object], select(is_a(..., "Quad") and 2 or 1, ...)) end
  if C.playtroupe_is_closing == 0 or not names[object] or get_canvas() then return end
  local is_a_part = is_a(..., "Quad")
  local width, height = object:getDimensions()
  if is_a_part then width, height = select(3, (...):getViewport()) end
  local box = put({}, names[object], 0, 0, width, height, select(is_a_part and 2 or 1, ...))
  if min(box[4], box[5]) >= SMALLEST_THING and max(box[4], box[5]) <= LARGEST_THING and box[2] + box[3] < math.huge then
    things[#things + 1] = box
  end
end

function notes.clear()
  local canvas = get_canvas()
  if canvas then on_objects[type(canvas) == "table" and canvas[1] or canvas] = {} else on_screen = {} end
end

local function wrap(owner, name, note)
  local plain = owner[name]
  owner[name] = function(...)
    pcall(note, ...)
    return plain(...)
  end
end

for _, name in ipairs({ "print", "printf", "draw", "clear" }) do wrap(graphics, name, notes[name]) end

wrap(graphics, "present", function()
  shown, shown_things = on_screen, { unpack(things, max(1, #things - MOST_THINGS + 1)) }
  on_screen, things = {}, {}
end)

local function note_text(object, text, limit, align) on_objects[object] = lines_of(object:getFont(), text or "", limit, align) end

local new_image, new_text, has_text_methods = graphics.newImage, graphics.newText, false

function graphics.newImage(...)
  local image, file = new_image(...), ...
  names[image] = type(file) == "string" and file:match("([^/]-)%.?%w*$") or ""
  return image
end

function graphics.newText(font, ...)
  local object = new_text(font, ...)
  pcall(note_text, object, ...)
  if not has_text_methods then
    has_text_methods = true
    wrap(getmetatable(object).__index, "set", note_text)
    wrap(getmetatable(object).__index, "setf", note_text)
  end
  return object
end

return function()
  C.playtroupe_show(json({ size = { graphics.getDimensions() }, texts = shown, things = shown_things }))
end
