-- Stores the retention. A script, because shortening it must work on a full Redis.
-- Keys: meta.  Arguments: milliseconds.  Reply: none.

redis.call('HSET', P .. 'meta', 'retention', ARGV[1])
