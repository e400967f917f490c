-- Makes staged snapshots and sample pages current, and drops the lessons that they hold.
-- Keys: lessons, and see chunks.lua.
-- Arguments: lease token, size of the sample, JSON {follows, chunks, versions, pages, facts, lessons: [first, last]}.
-- Reply: 1, or nil if nothing was written.

local MAX_DROPPED = 2000 -- Pages. More than a publication adds, so the sample always returns to its size.
local LESSONS, sample_size, plan = P .. 'lessons', tonumber(ARGV[2]), cjson.decode(ARGV[3])

-- The lease alone is not enough: a Redis that restarted from an older state may still hold the same token.
if not holds_lease(ARGV[1]) or (redis.call('HGET', STATE, 'checkpoint') or '') ~= plan.follows then return false end
for _, chunk in ipairs(plan.chunks) do
  if redis.call('SISMEMBER', DRAFTS, chunk) == 0 then return false end
end
for _, id in ipairs(plan.lessons) do
  if #redis.call('XRANGE', LESSONS, id, id) == 0 then return false end
end

if #plan.lessons > 0 then
  redis.call('XTRIM', LESSONS, 'MINID', plan.lessons[2])
  redis.call('XDEL', LESSONS, plan.lessons[2])
end
if #plan.chunks > 0 then redis.call('DEL', DRAFTS) end
for snapshot, version in pairs(plan.versions) do
  drop_snapshot(snapshot)
  redis.call('HSET', STATE, snapshot, version)
end
for name, value in pairs(plan.facts) do redis.call('HSET', STATE, name, value) end

local added = 0
for _, entry in ipairs(plan.pages) do
  redis.call('RPUSH', SAMPLE, entry)
  added = added + select(2, page_of(entry))
end
redis.call('HINCRBY', STATE, 'changes', added)
redis.call('HINCRBY', STATE, 'sampled', added)
drop_pages(MAX_DROPPED, function(_, articles) return redis.call('HGET', STATE, 'sampled') - articles >= sample_size end)
return 1
