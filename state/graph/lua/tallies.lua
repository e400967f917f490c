-- The members of stories, the sizes of topics, and the news of which stories changed.
-- Keys: story-members ("<story>\0<time><article id>"), topic-sizes,
--   story-readers, story-changes:<reader> (see story_changes.py).
-- Gives: sortable, count, mark, save, size, first_members.

local job = require('job')
local store = require('store')

local TIME_DIGITS = 13

local tallies = {}
local places, topic_growth, changed = {}, {}, {}

-- A time as text that sorts, years before 1970 included.
function tallies.sortable(milliseconds) return string.format('%013x', milliseconds + 2 ^ 46) end

function tallies.mark(story)
  if story ~= '' then changed[story] = true end
end

-- Counts an article into (1) or out of (-1) its story and topic.
function tallies.count(record, step)
  local story, topic = record.story, record.topic
  if topic then topic_growth[topic] = (topic_growth[topic] or 0) + step end
  if story == '' then return end
  store.spend(1)
  places[story .. '\0' .. tallies.sortable(record.dated) .. record.id] = step > 0
  changed[story] = true
end

local function save_members()
  local entering, leaving = {}, {}
  for place, present in pairs(places) do
    if present then entering[#entering + 1] = '0' end
    table.insert(present and entering or leaving, place)
  end
  store.write_many('ZREM', 'story-members', leaving)
  store.write_many('ZADD', 'story-members', entering)
end

local function save_topics()
  for topic, more in pairs(topic_growth) do
    if store.call('HINCRBY', 'topic-sizes', topic, more) <= 0 then store.call('HDEL', 'topic-sizes', topic) end
  end
end

local function save_changes()
  local readers = next(changed) and store.call('HKEYS', 'story-readers') or {}
  if #readers == 0 then return end
  local marks, clock = {}, digits(job.clock)
  for story in pairs(changed) do
    marks[#marks + 1] = clock
    marks[#marks + 1] = story
  end
  for _, reader in ipairs(readers) do store.write_many('ZADD', 'story-changes:' .. reader, marks) end
end

function tallies.save()
  save_members()
  save_topics()
  save_changes()
  places, topic_growth, changed = {}, {}, {}
end

-- Asks about a story's members, with all that this script has done to them.
local function ask(command, story, ...)
  if next(places) then tallies.save() end
  return store.call(command, 'story-members', '[' .. story .. '\0', '(' .. story .. '\1', ...)
end

function tallies.size(story) return ask('ZLEXCOUNT', story) end

function tallies.first_members(story, count)
  local found = ask('ZRANGEBYLEX', story, 'LIMIT', 0, count)
  for i, place in ipairs(found) do found[i] = string.sub(place, #story + TIME_DIGITS + 2) end
  return found
end

return tallies
