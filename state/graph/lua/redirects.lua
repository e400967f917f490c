-- Where the id of a merged cluster or story now leads.
-- Keys: redirects, redirect-times.
-- Gives: add, remove, follow, follow_all.

local job = require('job')
local store = require('store')

local redirects = {}

function redirects.add(from, to)
  store.call('HSET', 'redirects', from, to)
  store.call('ZADD', 'redirect-times', job.terms.now, from)
end

function redirects.remove(from)
  store.call('HDEL', 'redirects', from)
  store.call('ZREM', 'redirect-times', from)
end

function redirects.follow(id)
  local target = store.call('HGET', 'redirects', id)
  if not target then return id end
  return redirects.follow(target)
end

function redirects.follow_all(ids)
  local targets = store.read_many('redirects', ids)
  for i, target in ipairs(targets) do targets[i] = target and redirects.follow(target) or ids[i] end
  return targets
end

return redirects
