-- Takes members out of buckets.
-- Keys: buckets.  Arguments: 6-byte bucket keys joined, one 8-byte ref for each.  Reply: none.

local keys, left = {}, {}
for i = 1, #ARGV[1] / 6 do keys[i] = string.sub(ARGV[1], 6 * i - 5, 6 * i) end
for i, stored in ipairs(read_many('HMGET', P .. 'buckets', keys)) do
  local members, ref = left[keys[i]] or stored or '', string.sub(ARGV[2], 8 * i - 7, 8 * i)
  local at = string.find(members, ref, 1, true)
  if at then left[keys[i]] = string.sub(members, 1, at - 1) .. string.sub(members, at + 8) end
end

local kept, emptied = {}, {}
for key, members in pairs(left) do
  table.insert(members == '' and emptied or kept, key)
  if members ~= '' then table.insert(kept, members) end
end
write_many('HDEL', P .. 'buckets', emptied)
write_many('HSET', P .. 'buckets', kept)
