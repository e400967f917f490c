-- Keys: story-members.  Arguments: story ids.  Reply: how many articles each has.

local sizes = {}
for i, story in ipairs(ARGV) do
  sizes[i] = redis.call('ZLEXCOUNT', P .. 'story-members', '[' .. story .. '\0', '(' .. story .. '\1')
end
return sizes
