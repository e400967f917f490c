-- Counts stories' articles since given times.
-- Keys: story-members.  Arguments: story id, time in its sortable form, and so on in pairs.  Reply: the counts.

local counts = {}
for i = 1, #ARGV, 2 do
  local story, since = ARGV[i], ARGV[i + 1]
  counts[#counts + 1] = redis.call('ZLEXCOUNT', P .. 'story-members', '[' .. story .. '\0' .. since, '(' .. story .. '\1')
end
return counts
