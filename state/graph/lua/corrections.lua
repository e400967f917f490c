-- Editors' corrections (see stream/corrections.py). Each is recorded under its subject, where the latest holds.
-- A join, merge, move or label then stands: it is upheld whenever an article that it names arrives or changes.
-- Keys: corrections (by subject: its time), correction-times, deletion-offsets, standing (by subject: the correction,
--   and what undoing it restores), merged:<subject> (the articles that a merge moved).
-- Gives: record. Tasks: uphold, restore_story, give_way, unmerge.

local clusters = require('clusters')
local corrected = require('corrected')
local dbscan = require('dbscan')
local job = require('job')
local links = require('links')
local nodes = require('nodes')
local records = require('records')
local redirects = require('redirects')
local store = require('store')
local stories = require('stories')
local tallies = require('tallies')
local work = require('work')

local corrections, tasks = {}, {}
local uphold, undo = {}, {} -- By action.

function uphold.join(standing)
  local a, b = records.get(standing.ids[1]), records.get(standing.ids[2])
  if not (a and b) then return end
  local u, v = nodes.of(a), nodes.of(b)
  local edge = u.edges[v.id]
  if edge and nodes.kind_of(edge) == nodes.JOINED then return end
  standing.edge, standing.stories = edge, standing.stories or {a.story, b.story}
  if edge then links.remove(u, v) end
  nodes.link(u, v, nodes.JOINED, '')
  dbscan.reconsider(u)
  dbscan.reconsider(v)
end

function undo.join(standing)
  local a, b = unpack(standing.ids)
  local u, v, edge = nodes.get(a), nodes.get(b), standing.edge
  if not (u and u.edges[b]) then return end
  links.remove(u, v)
  if edge then nodes.link(u, v, nodes.kind_of(edge), nodes.evidence_of(edge)) end
  if not standing.stories then return end
  work.later(work.STORIES, 'restore_story', a, b, standing.stories[1])
  work.later(work.STORIES, 'restore_story', b, a, standing.stories[2])
end

function tasks.restore_story(id, other, story)
  local record = records.get(id)
  if story ~= '' and record.cluster ~= records.get(other).cluster then stories.move(record, story, false) end
end

-- A rebuild makes other stories, so a correction names a story by some of its articles. This gives the story that
-- most of them are in, and whether all have arrived: until then the correction is not `final`.
local function story_of(ids)
  local votes, best, arrived = {}, nil, 0
  for _, id in ipairs(ids) do
    local record = records.get(id)
    if record and record.story ~= '' then
      votes[record.story], arrived = (votes[record.story] or 0) + 1, arrived + 1
      if not best or votes[record.story] > votes[best] then best = record.story end
    end
  end
  return best, arrived == #ids
end

function uphold.move(standing)
  local record = records.get(standing.ids[1])
  if not standing.final then
    local story, all_arrived = story_of(standing.into)
    standing.target, standing.final = story or standing.target or standing.new_story, all_arrived
  end
  if not (record and standing.target) then return end
  standing.origin, standing.target = standing.origin or record.story, redirects.follow(standing.target)
  stories.move(record, standing.target, true)
end

-- The article's story was merged, or it has become a copy of one that was moved elsewhere.
function tasks.give_way(subject, story)
  local standing = store.entries('standing', subject)
  local record = standing.action == 'move' and standing.target and records.get(standing.ids[1])
  if not record or record.story ~= story then return end
  standing.target = story
  store.call('HSET', 'standing', subject, cmsgpack.pack(standing))
end

function undo.move(standing)
  local record = records.get(standing.ids[1])
  if record and standing.origin then stories.move(record, standing.origin, false) end
end

uphold['merge-stories'] = function(standing, subject)
  if standing.final then return end
  local merged, all_merged_arrived = story_of(standing.among)
  local survivor, all_others_arrived = story_of(standing.into)
  standing.final = all_merged_arrived and all_others_arrived
  if not (merged and survivor) or merged == survivor then return end
  standing.origin, standing.target = merged, survivor
  stories.merge(merged, survivor, 'merged:' .. subject)
end

undo['merge-stories'] = function(standing, subject)
  if not standing.target then return end
  redirects.remove(standing.origin)
  tallies.mark(standing.origin)
  work.later(work.STORIES, 'unmerge', 'merged:' .. subject, standing.target, standing.origin)
end

function tasks.unmerge(log, survivor, merged)
  local ids = store.call('LPOP', log, work.AT_ONCE) or {}
  for _, id in ipairs(ids) do work.later(work.STORIES, 'move_story', id, survivor, merged, true) end
  if #ids == work.AT_ONCE then work.later(work.STORIES, 'unmerge', log, survivor, merged) end
end

local function set_label(id, label)
  local record = records.get(id)
  if not record or record.label == label then return end
  record.label = label
  records.touch(record)
  job.moved(id)
end

function uphold.label(standing) set_label(standing.ids[1], standing.label) end

function undo.label(standing) set_label(standing.ids[1], nil) end

function tasks.uphold(subject)
  local standing = store.entries('standing', subject)
  if not standing then return end
  uphold[standing.action](standing, subject)
  store.call('HSET', 'standing', subject, cmsgpack.pack(standing))
end

local function watch(correction, subject, watched)
  for _, ids in ipairs({correction.ids, correction.among or {}, correction.into or {}}) do
    for _, id in ipairs(ids) do corrected.watch(id, subject, watched) end
  end
end

local function set_apart(id, other, apart)
  corrected.set_apart(id, other, apart)
  if nodes.get(id) then clusters.refile(nodes.get(id)) end
end

local function replace_standing(subject, correction)
  local old = store.entries('standing', subject)
  if old then
    watch(old, subject, false)
    store.call('HDEL', 'standing', subject)
    if old.action ~= correction.action then undo[old.action](old, subject) end
  end
  if not uphold[correction.action] then return end
  if old and old.action == correction.action then -- Undoing still goes back to before the first.
    correction.origin, correction.edge, correction.stories = old.origin, old.edge, old.stories
  end
  correction.into = correction.into or {}
  watch(correction, subject, true)
  store.call('HSET', 'standing', subject, cmsgpack.pack(correction))
  work.later(work.UPHOLD, 'uphold', subject)
end

-- The same as Correction.subject.
local function subject_of(correction)
  local about, ids = correction.undoes or correction.action, table.concat(correction.ids, '\255')
  local of_copies = about == 'delete' or about == 'separate' or about == 'join' or about == 'undo'
  return of_copies and ids or '\254' .. about .. '\255' .. ids, of_copies
end

-- A correction counts once, however often the journal repeats it.
function corrections.record(correction)
  local subject, of_copies = subject_of(correction)
  if correction.at <= (tonumber(store.call('HGET', 'corrections', subject)) or -1) then return end
  store.call('HSET', 'corrections', subject, digits(correction.at))
  store.call('ZADD', 'correction-times', job.terms.now, subject)
  store.call('HINCRBY', 'meta', 'corrections', 1)
  job.announce('correction', cmsgpack.pack(correction))
  if correction.action == 'delete' then
    if correction.offsets then store.call('HSET', 'deletion-offsets', subject, cmsgpack.pack(correction.offsets)) end
    return
  end
  if of_copies then
    set_apart(correction.ids[1], correction.ids[2], correction.action == 'separate')
    set_apart(correction.ids[2], correction.ids[1], correction.action == 'separate')
  end
  replace_standing(subject, correction)
end

work.define(tasks)

return corrections
