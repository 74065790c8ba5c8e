-- Finds a Lua game's variables: the globals that it has made, and the locals that its functions hold on to.
local plain_next, own_files = ...
local type, rawget, rawset, getupvalue, getinfo, sort = type, rawget, rawset, debug.getupvalue, debug.getinfo, table.sort
local DEEPEST, MOST_KEYS, MOST_ITEMS, LONGEST_TEXT, MOST_LOCALS = 4, 60, 4, 200, 30
local MOST_SEARCHED, LOOKS_BETWEEN_SEARCHES = 4000, 25
local WITHHELD = { os = true, io = true, love = true, require = true, dofile = true, loadfile = true, debug = true }

local standard = { love = true, arg = true }
for name in plain_next, _G do standard[name] = true end

local function names_in(subject)
  local names = {}
  for name in plain_next, subject do
    if type(name) == "string" and name:find("^%a[%w_]*$") then names[#names + 1] = name end
  end
  sort(names)
  return names
end

local holders, looks = {}, 0

-- By name, a function that holds each local of a file, and the local's number there.
local function search()
  local waiting, met = { love, _G, package.loaded }, { [string] = true }
  holders = {}
  local function reach(value)
    if (type(value) == "table" or type(value) == "function") and not met[value] then
      waiting[#waiting + 1], met[value] = value, true
    end
  end
  for at = 1, MOST_SEARCHED do
    local subject = waiting[at]
    if type(subject) == "table" then
      for _, name in ipairs(names_in(subject)) do reach(rawget(subject, name)) end
    elseif subject and own_files[getinfo(subject, "S").source] then
      for number = 1, getinfo(subject, "u").nups do
        local name, value = getupvalue(subject, number)
        if name ~= "_pt" then
          holders[name] = holders[name] or { subject, number }
          reach(value)
        end
      end
    end
  end
end

local function value_of(name)
  local holder = holders[name]
  if holder and rawget(_G, name) == nil then return select(2, getupvalue(holder[1], holder[2])) end
  return rawget(_G, name)
end

local function roots()
  local found = {}
  for name in plain_next, holders do found[name] = value_of(name) end
  for name, value in plain_next, _G do
    if not standard[name] then found[name] = value end
  end
  return found
end

local function scalar(value)
  local kind = type(value)
  if kind == "number" and value > -1e18 and value < 1e18 then return "n" .. value end
  if kind == "boolean" then return value and "btrue" or "bfalse" end
  if kind == "string" and #value <= LONGEST_TEXT and not value:find("[\30\31]") then return "s" .. value end
end

-- Level by level, so that the limit cuts what is deepest.
local function flatten(top, most, add)
  local level, met, count = { { "", top } }, { [_G] = true, [love] = true }, 0
  for _ = 1, DEEPEST do
    local below = {}
    for _, pair in ipairs(level) do
      local prefix, subject = pair[1], pair[2]
      local names = names_in(subject)
      if #subject <= MOST_ITEMS then
        for index = 1, #subject do names[#names + 1] = index end
      end
      for _, name in ipairs((subject == top or #names <= MOST_KEYS) and names or {}) do
        local value = rawget(subject, name)
        local path, text = prefix .. (type(name) == "number" and name - 1 or name), scalar(value)
        if type(value) == "table" and not met[value] then
          met[value], below[#below + 1] = true, { path .. ".", value }
          path, text = path .. ".length", (#value > 0 or plain_next(value) == nil) and "n" .. #value
        end
        if text then
          add(path, text)
          count = count + 1
        end
      end
      if count >= most then return end
    end
    level = below
  end
end

local variables = {}

function variables.rows(most)
  local rows = {}
  if looks % LOOKS_BETWEEN_SEARCHES == 0 then search() end
  looks = looks + 1
  flatten(roots(), most, function(path, text) rows[#rows + 1] = path .. "\31" .. text end)
  return rows
end

-- Names and values in turn, of a function that is running.
function variables.locals(level)
  local found, fields = {}, {}
  for number = 1, 200 do
    local name, value = debug.getlocal(level + 1, number)
    if name then found[name] = value end
  end
  flatten(found, MOST_LOCALS, function(path, text)
    if #fields < 2 * MOST_LOCALS then fields[#fields + 1], fields[#fields + 2] = path, text end
  end)
  return fields
end

local function key_in(subject, part)
  if tonumber(part) then return rawget(subject, part + 1) ~= nil and part + 1 or nil end
  for name in plain_next, subject do
    if type(name) == "string" and name:lower() == part then return name end
  end
end

function variables.set(path, value)
  local owner, subject, key = nil, roots(), nil
  local top = subject
  for part in path:gmatch("[^.]+") do
    key = type(subject) == "table" and key_in(subject, part)
    if not key then return false end
    owner, subject = subject, rawget(subject, key)
  end
  if owner == top and rawget(_G, key) == nil then
    debug.setupvalue(holders[key][1], holders[key][2], value)
  elseif owner then
    rawset(owner == top and _G or owner, key, value)
  end
  return owner ~= nil
end

-- What a plan's STATE can name.
variables.by_name = setmetatable({}, {
  __index = function(_, name)
    if WITHHELD[name] or not (holders[name] or rawget(_G, name) ~= nil) then error("the game has no variable " .. name, 0) end
    return value_of(name)
  end,
})

return variables
