-- Removes entries from the list of arrivals, unless they have been renewed.
-- Keys: arrivals.  Arguments: the time up to which things expire, then the entries.  Reply: none.

for i = 2, #ARGV do
  local time = redis.call('ZSCORE', P .. 'arrivals', ARGV[i])
  if time and tonumber(time) <= tonumber(ARGV[1]) then redis.call('ZREM', P .. 'arrivals', ARGV[i]) end
end
