-- Adds members to buckets and reports who was there, in one step: of two copies that race, the later
-- always sees the earlier. A bucket keeps its first member and its newest, as joined 8-byte refs.
-- Keys: buckets, marks:buckets.  Arguments: spans, depth, 6-byte bucket keys joined, one ref for each.
-- Reply: {(position, count) of each bucket that had members, those members}, or nil after a rollback.

if not advance('marks:buckets', ARGV[1]) then return false end
local sub, find = string.sub, string.find
local full, joined_keys, joined_refs = 8 * ARGV[2], ARGV[3], ARGV[4]
local total, places, met, n = #joined_keys / 6, {}, {}, 0
local keys, fields = {}, {}

for done = 0, total - 1, CHUNK do
  local count, written = math.min(CHUNK, total - done), {}
  for i = 1, count do keys[i] = sub(joined_keys, 6 * (done + i) - 5, 6 * (done + i)) end
  local stored = redis.call('HMGET', P .. 'buckets', unpack(keys, 1, count))
  for i = 1, count do
    local key, members = keys[i], sub(joined_refs, 8 * (done + i) - 7, 8 * (done + i))
    local old = written[key] or stored[i]
    if old then
      n = n + 1
      places[n], met[n] = struct.pack('<I4I4', done + i - 1, #old / 8), old
      if find(old, members, 1, true) then members = old
      elseif #old < full then members = old .. members
      else members = sub(old, 1, 8) .. sub(old, #old - full + 17) .. members end
    end
    written[key], fields[2 * i - 1], fields[2 * i] = members, key, members
  end
  redis.call('HSET', P .. 'buckets', unpack(fields, 1, 2 * count))
end
return {table.concat(places), table.concat(met)}
