-- Removes some of what arrived before a time, and with the last story the document frequencies.
-- Arguments: the time, in epoch milliseconds.
-- Reply:     1 if more remains to be removed, else 0.

local MOST_ENTRIES, MOST_BYTES, MOST_STORIES = 300, 1000000, 1000
local before, removed, more = tonumber(ARGV[1]), false, 0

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
  if not expire_lane(lane) then more = 1 end
end

local stories = redis.call('ZRANGE', TOUCHED, '-inf', '(' .. ARGV[1], 'BYSCORE', 'LIMIT', 0, MOST_STORIES)
if #stories > 0 then
  redis.call('HDEL', TERMS, unpack(stories))
  redis.call('ZREM', TOUCHED, unpack(stories))
  removed = true
  if #stories == MOST_STORIES then more = 1 end
end

if redis.call('EXISTS', LOG, TOUCHED) == 0 then
  -- Frequencies are written just before a namespace's first story, and that is no reason to remove them.
  local frequencies = P .. 'frequencies'
  if removed or (tonumber(redis.call('HGET', frequencies, 'written_at')) or 0) < before then
    redis.call('UNLINK', frequencies, TURN)
  end
end
return more
