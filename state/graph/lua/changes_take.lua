-- Gives a reader the stories that have waited longest. A new reader's set is filled, as it empties, with all stories.
-- Keys: story-readers (by reader: where in story-members the filling goes on, or '+'), story-changes:<reader>, meta.
-- Arguments: reader, how many.  Reply: each story's id and clock.

local reader, count = ARGV[1], tonumber(ARGV[2])
local key = P .. 'story-changes:' .. reader
if redis.call('HEXISTS', P .. 'meta', 'layout') == 0 then return {} end
local from = redis.call('HGET', P .. 'story-readers', reader) or '-'
if from ~= '+' then
  for _ = redis.call('ZCARD', key) + 1, count do
    local place = redis.call('ZRANGEBYLEX', P .. 'story-members', from, '+', 'LIMIT', 0, 1)[1]
    local story = place and string.match(place, '^%Z*')
    from = story and '(' .. story .. '\1' or '+'
    if not story then break end
    redis.call('ZADD', key, 'NX', 0, story)
  end
  redis.call('HSET', P .. 'story-readers', reader, from)
end
return redis.call('ZRANGE', key, 0, count - 1, 'WITHSCORES')
