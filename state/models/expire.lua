-- Drops old pages of the sample, and the topics once no page is left.
-- Keys: lessons, and see chunks.lua.  Arguments: a time in milliseconds, the most pages to drop.
-- Reply: pages dropped.

local pages, articles = drop_pages(tonumber(ARGV[2]), function(arrived) return arrived <= tonumber(ARGV[1]) end)
if redis.call('EXISTS', SAMPLE) == 1 then
  redis.call('HINCRBY', STATE, 'changes', articles)
  return pages
end
drop_snapshot('topic_model')
drop_snapshot('summaries')
redis.call('HDEL', STATE, 'topics', 'recentered_at', 'drift', 'settings', 'sampled', 'basis', 'changes')
if redis.call('HEXISTS', STATE, 'checkpoint') == 0 then redis.call('DEL', STATE) end
if redis.call('XLEN', P .. 'lessons') == 0 then redis.call('DEL', P .. 'lessons') end
return pages
