-- Gives `pairs` and `next` one order in every play. LuaJIT's own depends on addresses, and on all strings made before.
-- Numbers come first, then strings, then other keys by when they were first put in a table.
local plain_next, plain_rawset, type, rawget, sort = next, rawset, type, rawget, table.sort
local serials, last_serial = setmetatable({}, { __mode = "k" }), 0
local lists = setmetatable({}, { __mode = "k" })
local WEAK, RANKS = { __mode = "kv" }, { number = 1, string = 2, boolean = 3 }

local function key(value)
  if value and not RANKS[type(value)] and not serials[value] then
    last_serial = last_serial + 1
    serials[value] = last_serial
  end
  return value
end

local function comes_first(one, other)
  local rank, other_rank = RANKS[type(one)] or 4, RANKS[type(other)] or 4
  if rank ~= other_rank then return rank < other_rank end
  if rank == 3 then return other and not one end
  if rank == 4 then return serials[one] < serials[other] end
  return one < other
end

-- A list stays good while its table only loses keys. It holds them weakly, or it would keep its table alive.
local function list_of(subject)
  local list, count = lists[subject], 0
  local places = list and list.places
  for each in plain_next, subject do
    count = count + 1
    if places and not places[each] then places = nil end
  end
  if places and 2 * count >= list.count then return list end
  local keys = {}
  for each in plain_next, subject do keys[#keys + 1] = key(each) end
  sort(keys, comes_first)
  places = setmetatable({}, WEAK)
  for place = 1, count do places[keys[place]] = place end
  list = { keys = setmetatable(keys, WEAK), places = places, count = count }
  lists[subject] = list
  return list
end

local function after(subject, list, place)
  local keys = list.keys
  for later = place + 1, list.count do
    local name = keys[later]
    if name ~= nil then
      local value = rawget(subject, name)
      if value ~= nil then return name, value end
    end
  end
  return nil
end

local function ordered_next(subject, name)
  if type(subject) ~= "table" then
    error("bad argument #1 to 'next' (table expected, got " .. type(subject) .. ")", 2)
  end
  if name == nil then
    if plain_next(subject) == nil then return nil end
    return after(subject, list_of(subject), 0)
  end
  local list = lists[subject]
  if list and list.places[name] then return after(subject, list, list.places[name]) end
  -- A loop within this one has made a new list, and this key had been cleared by then.
  list = list_of(subject)
  local place = 0
  key(name)
  for each = 1, list.count do
    if list.keys[each] ~= nil and not comes_first(name, list.keys[each]) then place = each end
  end
  return after(subject, list, place)
end

next = ordered_next

function pairs(subject)
  if type(subject) ~= "table" then
    error("bad argument #1 to 'pairs' (table expected, got " .. type(subject) .. ")", 2)
  end
  return ordered_next, subject, nil
end

function rawset(subject, name, value) return plain_rawset(subject, key(name), value) end

return { key = key, plain_next = plain_next }
