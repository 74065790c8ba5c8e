-- Runs inside a LÖVE game, before any of its files. Those find what this makes as ("").playtroupe.
local ffi = require("ffi")
local folder = os.getenv("PLAYTROUPE_LENT") .. "/"
local pcall, rawset, tostring = pcall, rawset, tostring
local traceback, getinfo, stderr = debug.traceback, debug.getinfo, io.stderr

ffi.cdef([[
void playtroupe_poll(void (*)(int));
void playtroupe_show(const char *);
void playtroupe_exit(int) __asm__("_exit");
extern int playtroupe_is_closing;
]])
local C, LOOKS = ffi.C, 0

local agent = {}
string.playtroupe = agent
local order = dofile(folder .. "table_order.lua")
local json = loadfile(folder .. "json.lua")(order.plain_next)
local inside = os.getenv("PLAYTROUPE_SIGNALS") and loadfile(folder .. "instruments.lua")(agent, order, json, folder)
agent.key = order.key

-- LÖVE would show an error screen, and go on as if nothing had happened.
local function fail(message)
  if inside then pcall(inside.fail) end
  local first, details = tostring(message):match("([^\n]*)(.*)")
  local trace = traceback("lua: " .. first, 2):gsub("\n\t/[^\n]*playtroupe[^\n]*", "")
  stderr:write(details, "\n", trace, "\n")
  C.playtroupe_exit(1)
end

local function take_over_errors()
  local theirs = { errorhandler = love.errorhandler, errhand = love.errhand }
  love.errorhandler, love.errhand = nil, nil
  setmetatable(love, {
    __index = function(_, name)
      if name ~= "errorhandler" and name ~= "errhand" then return nil end
      return getinfo(2, "S").source:find("boot.lua", 1, true) and fail or theirs[name]
    end,
    __newindex = function(_, name, value)
      rawset((name == "errorhandler" or name == "errhand") and theirs or love, name, value)
    end,
  })
end

-- A thread has a Lua of its own, with no main loop.
if love and love.run then take_over_errors() end

function agent.begin()
  agent.begin = function() end
  if not (love.graphics and love.event) then return end
  local look = loadfile(folder .. "love_texts.lua")(C, json)
  local answer = ffi.cast("void (*)(int)", function(call)
    if call == LOOKS then pcall(look) end
    if inside then pcall(call == LOOKS and inside.look or inside.go_on) end
  end)
  local pump = love.event.pump
  love.event.pump = function()
    C.playtroupe_poll(answer)
    pump()
  end
  jit.off(love.event.pump)
end
