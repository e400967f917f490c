-- Replaces pages of document frequencies, each only if no other worker has since it was read.
-- Key:       the table, a hash of page number -> page. A page opens with its count of articles, in two bytes.
--            The field `written_at` is for expiry.
-- Arguments: the table's name. For each page: its number, the count that was read ('' for none), and the new page.
-- Reply:     the numbers of the pages written.

local key, written = P .. ARGV[1], {}
for at = 2, #ARGV, 3 do
  if (redis.call('HGET', key, ARGV[at]) or ''):sub(1, 2) == ARGV[at + 1] then
    redis.call('HSET', key, ARGV[at], ARGV[at + 2])
    written[#written + 1] = tonumber(ARGV[at])
  end
end
redis.call('HSET', key, 'written_at', redis.call('TIME')[1] .. '000')
return written
