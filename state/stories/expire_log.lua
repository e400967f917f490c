-- Removes some of what arrived before a time, and with the last story the document frequencies.
-- Arguments: the time, in epoch milliseconds.
-- Reply:     2 if more remains to be removed, else 1, or 0 if the log is empty.

local MOST_ENTRIES, MOST_BYTES = 300, 1000000
local before, removed, more = tonumber(ARGV[1]), false, false

-- Returns whether it reached the end of what is due.
local function expire_lane(lane)
  local bytes = 0
  for _ = 1, MOST_ENTRIES do
    local entry = redis.call('XRANGE', stream(lane), '-', '+', 'COUNT', 1)[1]
    if not entry or tonumber(entry[2][ARRIVED_AT]) >= before then return true end
    removed, bytes = true, bytes + #entry[2][STEPS]
    if entry[1] == last_id(lane) then
      redis.call('UNLINK', stream(lane))
      redis.call('HDEL', LOG, 'last' .. lane, 'first' .. lane)
      return true
    end
    close_before(lane, number(entry[1]))
    if bytes > MOST_BYTES then break end
  end
  return false
end

for lane = 0, LANES - 1 do
  if not expire_lane(lane) then more = true end
end

if redis.call('EXISTS', LOG) == 1 then return more and 2 or 1 end

for _, name in ipairs({ 'frequencies:languages', 'frequencies:sources', 'frequencies' }) do -- The last is format 1's.
  -- Frequencies are written just before a namespace's first story, and that is no reason to remove them.
  if removed or (tonumber(redis.call('HGET', P .. name, 'written_at')) or 0) < before then
    redis.call('UNLINK', P .. name, TURN)
  end
end
return 0
