-- Adds stories to every reader's set.
-- Keys: story-readers, story-changes:<reader>.  Arguments: story ids.  Reply: none.

for _, reader in ipairs(redis.call('HKEYS', P .. 'story-readers')) do
  local key = P .. 'story-changes:' .. reader
  for _, story in ipairs(ARGV) do redis.call('ZADD', key, digits(after(redis.call('ZSCORE', key, story))), story) end
end
