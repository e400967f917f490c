-- Removes old redirects, deletions and separations.
-- Keys: redirects, redirect-times, deleted, corrections, correction-times, apart, articles.
-- Arguments: the time up to which things expire.  Reply: 1 if more remain.

local more = false

local function take(key, before)
  local due = redis.call('ZRANGEBYSCORE', P .. key, '-inf', before, 'LIMIT', 0, 500)
  write_many('ZREM', P .. key, due)
  more = more or #due == 500
  return due
end

local anything_stored = redis.call('EXISTS', P .. 'articles') == 1
write_many('HDEL', P .. 'redirects', take('redirect-times', anything_stored and ARGV[1] or '+inf'))
take('deleted', ARGV[1])

local function partners(id) return cmsgpack.unpack(redis.call('HGET', P .. 'apart', id) or '\128') end

local function forget(id, other)
  local left = partners(id)
  left[other] = nil
  if next(left) then redis.call('HSET', P .. 'apart', id, cmsgpack.pack(left)) else redis.call('HDEL', P .. 'apart', id) end
end

local function stored(id) return redis.call('HEXISTS', P .. 'articles', id) == 1 end

-- A separation lasts as long as both of its articles do.
for _, subject in ipairs(take('correction-times', ARGV[1])) do
  local a, b = string.match(subject, '^(.-)\255(.*)$')
  if a and partners(a)[b] and stored(a) and stored(b) then
    redis.call('ZADD', P .. 'correction-times', ARGV[1] + 1, subject)
  else
    redis.call('HDEL', P .. 'corrections', subject)
    if a then
      forget(a, b)
      forget(b, a)
    end
  end
end
return more
