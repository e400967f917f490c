-- Removes old redirects, deletions, corrections and news of stories.
-- Keys: redirects, redirect-times, deleted, story-readers, story-changes:<reader>, articles, apart, corrected, and
--   those of corrections.lua.
-- Arguments: the time up to which things expire.  Reply: 1 if more remain.

local store = require('store')

local AT_ONCE = 500
local call, before, more = store.call, ARGV[1], false

local function take(key, least, most)
  local due = call('ZRANGEBYSCORE', key, least, most, 'LIMIT', 0, AT_ONCE)
  store.write_many('ZREM', key, due)
  more = more or #due == AT_ONCE
  return due
end

local function all_stored(ids)
  for _, id in ipairs(ids) do
    if call('HEXISTS', 'articles', id) == 0 then return false end
  end
  return true
end

local function remove_correction(subject, standing, separated)
  for _, key in ipairs({'corrections', 'standing', 'deletion-offsets'}) do call('HDEL', key, subject) end
  call('UNLINK', 'merged:' .. subject)
  for _, ids in ipairs({standing.ids or {}, standing.among or {}, standing.into or {}}) do
    for _, id in ipairs(ids) do store.set_entry('corrected', id, subject, nil) end
  end
  if separated then
    store.set_entry('apart', separated[1], separated[2], nil)
    store.set_entry('apart', separated[2], separated[1], nil)
  end
end

local anything_stored = call('EXISTS', 'articles') == 1
store.write_many('HDEL', 'redirects', take('redirect-times', '-inf', anything_stored and before or '+inf'))
take('deleted', '-inf', before)
redis.call('UNLINK', P .. 'story-sizes', P .. 'story-latest') -- Only format 1 kept these.
-- These scores are microseconds, or 0 for a story that a new reader has yet to see.
for _, reader in ipairs(call('HKEYS', 'story-readers')) do take('story-changes:' .. reader, '(0', before .. '000') end

-- A correction that is in force lasts as long as its articles do.
for _, subject in ipairs(take('correction-times', '-inf', before)) do
  local standing, a, b = store.entries('standing', subject) or {}, string.match(subject, '^(.-)\255(.*)$')
  local separated = a and (store.entries('apart', a) or {})[b] and {a, b}
  if (separated or standing.ids) and all_stored(separated or standing.ids) then
    call('ZADD', 'correction-times', before + 1, subject)
  else
    remove_correction(subject, standing, separated)
  end
end
return more
