-- Adds members to buckets and reports who was there, in one step: of two copies that race, the later
-- always sees the earlier. A bucket keeps its first member and its newest, as joined 8-byte refs.
-- Keys: buckets, marks:buckets.
-- Arguments: spans, depth, and then three in MessagePack for each chunk: its bucket keys; each key followed by the
--   ref to add; and a map from the place of each repeated key to the place where it came last.
-- Reply: {(position, count) of each bucket that had members, those members}, or nil after a rollback.

if not advance('marks:buckets', ARGV[1]) then return false end
local sub, find = string.sub, string.find
local full, places, met, n, done = 8 * ARGV[2], {}, {}, 0, 0

-- Most buckets are new, and for those the arguments are already what HSET takes.
for chunk = 3, #ARGV, 3 do
  local stored = redis.call('HMGET', P .. 'buckets', cmsgpack.unpack(ARGV[chunk]))
  local fields, earlier = {cmsgpack.unpack(ARGV[chunk + 1])}, cmsgpack.unpack(ARGV[chunk + 2])
  for i = 1, #stored do
    local old = earlier[i] and fields[2 * earlier[i]] or stored[i]
    if old then
      local ref = fields[2 * i]
      n = n + 1
      places[n], met[n] = struct.pack('<I4I4', done + i - 1, #old / 8), old
      if find(old, ref, 1, true) then fields[2 * i] = old
      elseif #old < full then fields[2 * i] = old .. ref
      else fields[2 * i] = sub(old, 1, 8) .. sub(old, #old - full + 17) .. ref end
    end
  end
  redis.call('HSET', P .. 'buckets', unpack(fields))
  done = done + #stored
end
return {table.concat(places), table.concat(met)}
