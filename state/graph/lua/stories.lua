-- Moves copy clusters to other stories, and merges stories. What a task cannot finish goes on in RELABEL,
-- ahead of all else, so no other task sees a cluster with two stories.
-- Gives: move, merge. Tasks: move_story, merge_stories, and their later steps move_members and move_articles.

local clusters = require('clusters')
local corrected = require('corrected')
local job = require('job')
local records = require('records')
local redirects = require('redirects')
local store = require('store')
local tallies = require('tallies')
local work = require('work')

local stories, tasks = {}, {}

-- Unless the change is `binding`, editors' moves of these articles then have their say.
local function set_stories(ids, story, binding)
  for _, id in ipairs(ids) do
    records.set_story(records.get(id), story)
    job.moved(id)
  end
  if binding then corrected.overrule(ids, story) else corrected.recheck(ids) end
end

function tasks.move_members(cluster_id, story, binding, from)
  local ids, last = clusters.members(cluster_id, work.AT_ONCE, from)
  set_stories(ids, story, binding)
  if #ids == work.AT_ONCE then work.later(work.RELABEL, 'move_members', cluster_id, story, binding, last) end
end

-- Moves an article with all of its copies.
function stories.move(record, story, binding)
  story = redirects.follow(story)
  if record.story == story then return end
  if clusters.get(record.cluster).size > 0 then return tasks.move_members(record.cluster, story, binding) end
  set_stories({record.id}, story, binding)
end

function tasks.move_story(id, origin, target, unmerging)
  local record = records.get(id)
  if not record or record.story ~= redirects.follow(origin) then return end
  if unmerging or tallies.size(redirects.follow(target)) > 0 then stories.move(record, target, unmerging or false) end
end

function tasks.move_articles(merged, survivor, log)
  local ids = tallies.first_members(merged, work.AT_ONCE)
  set_stories(ids, survivor, true)
  if log then store.write_many('RPUSH', log, ids) end
  if #ids == work.AT_ONCE then work.later(work.RELABEL, 'move_articles', merged, survivor, log) end
end

-- The ids of the articles that move are added to the list `log`, if one is named.
function stories.merge(merged, survivor, log)
  redirects.add(merged, survivor)
  tasks.move_articles(merged, survivor, log)
end

-- The larger survives, or else the first.
function tasks.merge_stories(first, second)
  first, second = redirects.follow(first), redirects.follow(second)
  local ours, theirs = tallies.size(first), tallies.size(second)
  if first == second or ours == 0 or theirs == 0 then return end
  if ours >= theirs then stories.merge(second, first) else stories.merge(first, second) end
end

work.define(tasks)

return stories
