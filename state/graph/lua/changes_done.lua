-- Removes stories from a reader's set, unless they have changed again.
-- Keys: story-changes:<reader>.  Arguments: reader, then each story's id and clock.  Reply: none.

local key = P .. 'story-changes:' .. ARGV[1]
for i = 2, #ARGV, 2 do
  if tonumber(redis.call('ZSCORE', key, ARGV[i])) == tonumber(ARGV[i + 1]) then redis.call('ZREM', key, ARGV[i]) end
end
