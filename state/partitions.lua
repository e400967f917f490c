-- Takes over input partitions: from now on the commit refuses their earlier owners, and fills the outbox.
-- Keys: owners, offsets, meta.  Arguments: partition names.
-- Reply: the new token, then each partition's offset.

local token = next_number('token')
redis.call('HSET', P .. 'meta', 'publish', 1)
for _, partition in ipairs(ARGV) do redis.call('HSET', P .. 'owners', partition, token) end
return {token, redis.call('HMGET', P .. 'offsets', unpack(ARGV))}
