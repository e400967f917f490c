-- Brings a worker up to date, and gives it the turn to append once it is, if it asks.
-- Arguments: the worker, the turn's milliseconds (0 for no turn), then for each lane the id of the last entry that it holds.
-- Reply:     1 if it is up to date and has any turn that it asked for, 0 if another has the turn, -1 if there is more
--            to read. Then for each lane: 1 if the worker must drop what it holds, the first open step, and the
--            entries, each as its id, steps, traits and notes.

local MOST_STEPS, MOST_ENTRIES = 2000, 500

-- The first few entries after `id`.
local function entries_after(lane, id)
  local following = redis.call('XRANGE', stream(lane), '(' .. id, '+', 'COUNT', 1)[1]
  if not following or following[1] == last_id(lane) then return { following } end
  local furthest = digits(number(following[1]) + MOST_STEPS)
  return redis.call('XRANGE', stream(lane), following[1], furthest, 'COUNT', MOST_ENTRIES)
end

local reply = { 0 }
for lane = 0, LANES - 1 do
  -- A namespace is dropped key by key, so a worker may find the stream without its summary, or the reverse.
  if redis.call('EXISTS', stream(lane)) == 0 then redis.call('HDEL', LOG, 'last' .. lane, 'first' .. lane) end
  local held, last, first = ARGV[3 + lane], last_id(lane), first_step(lane)
  local entries, drop, sent = {}, 0, {}
  if last == START then redis.call('UNLINK', stream(lane)) end
  if held ~= last then
    entries = entries_after(lane, held)
    if not entries[1] or entries[1][2][FOLLOWS] ~= held then
      entries, drop, held = entries_after(lane, START), 1, START
    end
  end
  for at, entry in ipairs(entries) do
    held, sent[at] = entry[1], { entry[1], entry[2][STEPS], entry[2][TRAITS], entry[2][NOTES] }
  end
  if held ~= last then reply[1] = -1 end
  reply[2 + lane] = { drop, first, sent }
end

if reply[1] == 0 and ARGV[2] == '0' then
  reply[1] = 1
elseif reply[1] == 0 and (redis.call('GET', TURN) or ARGV[1]) == ARGV[1] then
  redis.call('SET', TURN, ARGV[1], 'PX', ARGV[2])
  reply[1] = 1
end
return reply
