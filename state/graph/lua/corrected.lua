-- Which articles editors' corrections name.
-- Keys: corrected (by article: the subjects of the corrections to uphold), apart (by article: those kept from it).
-- Gives: watch, recheck, overrule, set_apart, any_apart, apart_from.

local store = require('store')
local work = require('work')

local corrected = {}
local any_watched, any_apart = store.call('EXISTS', 'corrected') == 1, store.call('EXISTS', 'apart') == 1

function corrected.watch(id, subject, watched)
  any_watched = true
  store.set_entry('corrected', id, subject, watched or nil)
end

local function queue(ids, phase, task, argument)
  if not any_watched then return end
  for _, subjects in ipairs(store.read_many('corrected', ids)) do
    for subject in pairs(subjects and cmsgpack.unpack(subjects) or {}) do work.later(phase, task, subject, argument) end
  end
end

-- These articles have arrived or changed, so their corrections may have to be applied again.
function corrected.recheck(ids) queue(ids, work.UPHOLD, 'uphold') end

-- These articles now belong in `story`, wherever an editor had moved them.
function corrected.overrule(ids, story) queue(ids, work.STORIES, 'give_way', story) end

function corrected.set_apart(id, other, apart)
  any_apart = true
  store.set_entry('apart', id, other, apart or nil)
end

function corrected.any_apart() return any_apart end

-- The articles that an editor has separated from this one, or nil.
function corrected.apart_from(id) return any_apart and store.entries('apart', id) or nil end

return corrected
