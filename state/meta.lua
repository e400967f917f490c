-- Records settings. A script, so that a service can start on a full Redis and expire what fills it.
-- Keys: meta.  Arguments: pairs of a field and its value.  Reply: none.

redis.call('HSET', P .. 'meta', unpack(ARGV))
