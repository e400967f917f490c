-- Records the name of a label, if there is room.
-- Keys: models:labels.  Arguments: the label, the most labels.
-- Reply: every label recorded.

local key = P .. 'models:labels'
if redis.call('SCARD', key) < tonumber(ARGV[2]) then redis.call('SADD', key, ARGV[1]) end
return redis.call('SMEMBERS', key)
