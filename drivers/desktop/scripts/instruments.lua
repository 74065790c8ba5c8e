-- What the probes in a rewritten file call, and the game's side of the file that `instruments/page.py` lays out.
local agent, order, json, folder = ...
local ffi = require("ffi")
local type, tostring, pcall, concat, floor, abs = type, tostring, pcall, table.concat, math.floor, math.abs
local LOG_LENGTH, MODE, MOST_VARIABLES, COUNTERS_AT, LOG_AT, VARIABLES_AT = 0, 2, 3, 4, 5, 6
local VARIABLES_SERIAL, VARIABLES_LENGTH, CHEATS_LENGTH, EXPLAINS = 73, 74, 76, 2
local RECORD, FIELD, ROOM, SITES_AT, EXACT_GAP = "\30", "\31", 2 ^ 17, 512, 8

ffi.cdef([[
int playtroupe_open(const char *, int) __asm__("open");
long playtroupe_seek(int, long, int) __asm__("lseek");
uint8_t *playtroupe_map(void *, size_t, int, int, int, long) __asm__("mmap");
]])
local file = ffi.C.playtroupe_open(os.getenv("PLAYTROUPE_SIGNALS"), 2)
local bytes = ffi.C.playtroupe_map(nil, ffi.C.playtroupe_seek(file, 0, 2), 3, 1, file, 0)
local header = ffi.cast("uint32_t *", bytes)
local counters = ffi.cast("uint32_t *", bytes + header[COUNTERS_AT])
local probe_count, site_count = (header[LOG_AT] - header[COUNTERS_AT]) / 4, header[COUNTERS_AT] - SITES_AT

local function rows_of(name)
  local text, rows = io.open(folder .. name), {}
  for row in text:read("*a"):gmatch("[^\30]+") do rows[#rows + 1] = row end
  text:close()
  return rows
end

local own_files = {}
for number, name in ipairs(rows_of("lua-files")) do own_files["@" .. name] = number - 1 end
local variables = loadfile(folder .. "variables.lua")(order.plain_next, own_files)

local function log(...)
  local record, at = concat({ ... }, FIELD) .. RECORD, header[LOG_LENGTH]
  if at + #record > ROOM then return end
  ffi.copy(bytes + header[LOG_AT] + at, record, #record)
  header[LOG_LENGTH] = at + #record
end

-- Counting in a table is far quicker than in the file, where the code is not compiled.
for probe = 1, probe_count do agent[probe] = 0 end
local lefts, nearest, told, nearer = {}, {}, {}, {}
for site = 1, site_count do lefts[site], nearest[site] = false, math.huge end

function agent.left(site, value)
  lefts[site] = type(value) == "number" and value
  return value
end

function agent.right(site, value)
  local left = lefts[site]
  if left and type(value) == "number" and abs(left - value) < nearest[site] then
    nearest[site], nearer[site] = abs(left - value), left - value
  end
  return value
end

local function hand_over()
  for probe = 1, probe_count do
    if agent[probe] > 0 then counters[probe - 1], agent[probe] = counters[probe - 1] + agent[probe], 0 end
  end
  for site = 1, site_count do
    local gap = nearer[site]
    if gap then
      local size = abs(gap) <= EXACT_GAP and floor(abs(gap)) or 6 + floor(math.log(abs(gap)) / math.log(2))
      if told[site] ~= size then log("near", site - 1, (gap < 0 and size > 0) and -size or size) end
      told[site], nearer[site] = size, nil
    end
  end
end

local state = {}
for _, row in ipairs(rows_of("lua-state")) do
  local name, text = row:match("(.-)\31(.*)")
  local work, why = loadstring("return " .. text, "=STATE")
  state[name] = work and setfenv(work, variables.by_name) or why
end

local function state_row()
  local values, problems = {}, {}
  for name, work in pairs(state) do
    local is_done, answer = false, work
    if type(work) == "function" then is_done, answer = pcall(function() return json((work())) end) end
    local list = is_done and values or problems
    list[#list + 1] = json(name) .. ":" .. (is_done and answer or json((tostring(answer):gsub("^STATE:%d+: ", ""))))
  end
  return ('$state\31{"values":{%s},"problems":{%s}}'):format(concat(values, ","), concat(problems, ","))
end

local inside = {}

function inside.look()
  hand_over()
  local rows = variables.rows(header[MOST_VARIABLES])
  if next(state) then table.insert(rows, 1, state_row()) end
  local text = RECORD .. concat(rows, RECORD)
  if #text > ROOM then text = text:sub(1, ROOM):match("(.*)\30") end
  ffi.copy(bytes + header[VARIABLES_AT], text, #text)
  header[VARIABLES_LENGTH], header[VARIABLES_SERIAL] = #text, header[VARIABLES_SERIAL] + 1
end

local LITERALS = { ["true"] = true, ["false"] = false }

function inside.go_on()
  local length = header[CHEATS_LENGTH]
  if length == 0 then return end
  header[CHEATS_LENGTH] = 0
  for name, text in ffi.string(bytes + header[VARIABLES_AT] + ROOM, length):gmatch('%["(.-)", (.-)%]') do
    local value = tonumber(text) or text:match('^"([^\\]*)"$') or LITERALS[text]
    if value == nil or not variables.set(name, value) then log("unset", name) end
  end
end

function inside.fail()
  hand_over()
  for level = 2, header[MODE] == EXPLAINS and 60 or 0 do
    local frame = debug.getinfo(level, "Snl")
    if frame and own_files[frame.source] then
      return log("raised", own_files[frame.source], frame.currentline, frame.name or "", unpack(variables.locals(level)))
    end
  end
end

return inside
