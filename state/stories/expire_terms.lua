-- Removes the top terms of some stories that nothing has joined since a time.
-- Keys:      stories:terms and stories:touched (see set_terms.lua); stories:regrouped (see progress.py).
-- Arguments: the time, in epoch milliseconds; 1 if the log is empty, else 0.
-- Reply:     1 if more remains to be removed, else 0.

local MOST_STORIES = 1000
local TOUCHED = P .. 'stories:touched'

local stories = redis.call('ZRANGE', TOUCHED, '-inf', '(' .. ARGV[1], 'BYSCORE', 'LIMIT', 0, MOST_STORIES)
if #stories > 0 then
  redis.call('HDEL', P .. 'stories:terms', unpack(stories))
  redis.call('ZREM', TOUCHED, unpack(stories))
end
if ARGV[2] == '1' then redis.call('DEL', P .. 'stories:regrouped') end
return #stories == MOST_STORIES and 1 or 0
