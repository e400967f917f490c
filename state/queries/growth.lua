-- Counts each story's articles since a time.
-- Keys: story-members.  Arguments: the time in its sortable form, then story ids.  Reply: the counts.

local counts = {}
for i = 2, #ARGV do
  counts[i - 1] = redis.call('ZLEXCOUNT', P .. 'story-members', '[' .. ARGV[i] .. '\0' .. ARGV[1], '(' .. ARGV[i] .. '\1')
end
return counts
