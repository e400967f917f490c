-- Shared: the keys of the story log.
--   stories:0, stories:1  Streams of steps, for live news and for backfill. An entry's id is the number of steps up
--                         to its end, then a random token, so that a history written again after a rollback has other
--                         ids. Its fields are the id that it follows, its arrival time, its steps less their traits,
--                         and, since format 2, the traits (see steps.py) and the batch's notes (see notes.py).
--   stories:log           For each stream, the id of its `last` entry and the number of its `first` open step.
--   stories:turn          The worker whose turn it is to append.

local LOG, TURN = P .. 'stories:log', P .. 'stories:turn'
local LANES, START = 2, '0-0'
local FOLLOWS, ARRIVED_AT, STEPS, TRAITS, NOTES = 2, 4, 6, 8, 10 -- Places in an entry's list of fields and values.

local function stream(lane) return P .. 'stories:' .. lane end
local function number(id) return tonumber(id:match('^%d+')) end
local function last_id(lane) return redis.call('HGET', LOG, 'last' .. lane) or START end
local function first_step(lane) return tonumber(redis.call('HGET', LOG, 'first' .. lane)) or 0 end

-- Closes the steps before `step`, and drops the entries that hold no others.
local function close_before(lane, step)
  if step > first_step(lane) then
    redis.call('HSET', LOG, 'first' .. lane, digits(step))
    redis.call('XTRIM', stream(lane), 'MINID', digits(step + 1))
  end
end
