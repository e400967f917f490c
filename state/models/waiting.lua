-- Adds a batch to those that wait for a model, or removes some, and then drops the oldest past the limits.
-- Keys: unanswered:<model> (batches' names by arrival), unanswered:<model>:words (name -> batch, and `bytes` in all).
-- Arguments: the model, the most bytes, the time up to which batches expire, then either
--   'add', an arrival, a name and a batch, or 'remove' and names.  Reply: none.

local names = P .. 'unanswered:' .. ARGV[1]
local words, most_bytes, expired = names .. ':words', tonumber(ARGV[2]), tonumber(ARGV[3])

local function remove(name)
  if redis.call('ZREM', names, name) == 0 then return end
  redis.call('HINCRBY', words, 'bytes', -redis.call('HSTRLEN', words, name))
  redis.call('HDEL', words, name)
end

if ARGV[4] == 'remove' then
  for i = 5, #ARGV do remove(ARGV[i]) end
elseif redis.call('ZADD', names, ARGV[5], ARGV[6]) == 1 then
  redis.call('HSET', words, ARGV[6], ARGV[7])
  redis.call('HINCRBY', words, 'bytes', #ARGV[7])
end

while true do
  local oldest = redis.call('ZRANGE', names, 0, 0, 'WITHSCORES')
  if #oldest == 0 then return redis.call('DEL', words) end
  if tonumber(oldest[2]) > expired and tonumber(redis.call('HGET', words, 'bytes')) <= most_bytes then return end
  remove(oldest[1])
end
