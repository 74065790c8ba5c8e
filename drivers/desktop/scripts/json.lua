-- Writes plain data as JSON. None of the game's metamethods runs for it.
local next = ...
local type, rawget, concat, huge = type, rawget, table.concat, math.huge
local DEEPEST, MOST_VALUES = 8, 5000

local function escaped(letter) return ("\\u%04x"):format(letter:byte()) end

-- Text that is not UTF-8 loses its other bytes.
local function quoted(text)
  if text:find("[\128-\255]") and not require("utf8").len(text) then text = text:gsub("[\128-\255]", "?") end
  return '"' .. text:gsub('[%c"\\]', escaped) .. '"'
end

local function number(value)
  if value ~= value then return "NaN" end
  if value == huge or value == -huge then return value > 0 and "Infinity" or "-Infinity" end
  return ("%.17g"):format(value)
end

local function encode(value, depth, budget)
  local kind = type(value)
  budget.left = budget.left - 1
  if budget.left < 0 then error("it has over " .. MOST_VALUES .. " parts", 0) end
  if kind == "string" then return quoted(value) end
  if kind == "number" then return number(value) end
  if kind == "boolean" then return value and "true" or "false" end
  if kind ~= "table" then return "null" end
  if depth > DEEPEST then error("it is nested too deeply, or holds itself", 0) end
  local parts, count = {}, 0
  for _ in next, value do count = count + 1 end
  if count == #value then
    for index = 1, count do parts[index] = encode(rawget(value, index), depth + 1, budget) end
    return "[" .. concat(parts, ",") .. "]"
  end
  for key, each in next, value do
    if type(key) == "string" or type(key) == "number" then
      parts[#parts + 1] = quoted(key .. "") .. ":" .. encode(each, depth + 1, budget)
    end
  end
  table.sort(parts)
  return "{" .. concat(parts, ",") .. "}"
end

return function(value) return encode(value, 0, { left = MOST_VALUES }) end
