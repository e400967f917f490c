-- Stores chunks for a coming publication. It runs on a full Redis too, since publishing frees the lessons.
-- Keys: see chunks.lua.  Arguments: lease token, number of this call from 0, then a name and bytes for each chunk.
-- Reply: 1, or nil if the lease is lost.

if not holds_lease(ARGV[1]) then return false end
if ARGV[2] == '0' then -- Whatever an unfinished publication left.
  for _, chunk in ipairs(redis.call('SMEMBERS', DRAFTS)) do redis.call('HDEL', CHUNKS, chunk) end
  redis.call('DEL', DRAFTS)
end
for i = 3, #ARGV, 2 do
  redis.call('HSET', CHUNKS, ARGV[i], ARGV[i + 1])
  redis.call('SADD', DRAFTS, ARGV[i])
end
return 1
