-- Notes that a service is running, or has stopped. A script, because that must work on a full Redis.
-- Keys: services.  Arguments: the service's name ('' only to ask), and for how many milliseconds it counts as running.
-- Reply: the names of the running services.

local key, time = P .. 'services', redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
if ARGV[1] ~= '' then redis.call('ZADD', key, digits(now + ARGV[2]), ARGV[1]) end
redis.call('ZREMRANGEBYSCORE', key, '-inf', digits(now))
return redis.call('ZRANGE', key, 0, -1)
