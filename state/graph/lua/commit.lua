-- The commit: applies one change, with its offsets, or nothing.
-- Keys: owners, offsets, published, lessons, arrivals, deleted, and those of the files that it requires.
-- Arguments: the change (see commit.py), or '' only to finish stored work; the statuses to announce; the lesson;
--   the arrivals; then the content of each added article, and of each edited one ('' removes it).
-- Reply: 'done'; 'applied', with work left; or, with nothing of the change written: 'busy' with earlier work,
--   'fenced' out of a partition or namespace, in 'conflict' with another writer.

local clusters = require('clusters')
local corrected = require('corrected')
local corrections = require('corrections')
local job = require('job')
local links = require('links')
local nodes = require('nodes')
local records = require('records')
local redirects = require('redirects')
local store = require('store')
local tallies = require('tallies')
local work = require('work')

local packed_change, statuses, lesson, arrivals = ARGV[1], ARGV[2], ARGV[3], ARGV[4]
local BEFORE_CONTENTS = 4
local call, later = store.call, work.later

local function refusal(change)
  for _, span in ipairs(change.spans) do
    if call('HGET', 'owners', span.partition) ~= digits(span.token) then return 'fenced' end
    if call('HGET', 'offsets', span.partition) ~= digits(span.linked) then return 'fenced' end
  end
  if change.corrections_seen and change.corrections_seen ~= job.corrections_made then return 'conflict' end
  for _, known in ipairs(store.read_many('cluster', change.added)) do
    if known then return 'conflict' end
  end
  for _, edit in ipairs(change.edits) do
    local record = records.get(edit.id)
    if (record and record.sequence or 0) ~= edit.sequence then return 'conflict' end
    if record and records.rewrites(record) ~= edit.rewrites then return 'conflict' end
  end
end

local function remove_article(record)
  tallies.count(record, -1)
  records.remove(record)
  if not job.terms.silent then call('ZADD', 'deleted', job.terms.now, record.id) end
  later(work.EDIT, 'drop', record.id)
end

local function edit_article(record, edit, content)
  local ref, dated, source = record.ref, record.dated, record.source
  tallies.count(record, -1)
  records.set_content(record, content)
  if record.ref ~= ref then
    records.set_cluster(record, records.new_cluster_id(record.ref))
    record.role, record.story = 'noise', redirects.follow(edit.story)
    later(work.EDIT, 'drop', record.id)
    links.wake({record.id}, {record.ref})
    corrected.recheck({record.id})
  elseif record.dated ~= dated or record.source ~= source then
    later(work.EDIT, 'refile', record.id)
  end
  tallies.count(record, 1)
  records.touch(record)
  if edit.shows == 'moved' then job.moved(record.id) end
end

local function write_articles(change)
  records.add(change.added, change.refs, redirects.follow_all(change.stories), ARGV, BEFORE_CONTENTS)
  links.wake(change.added, change.refs)
  corrected.recheck(change.added)
  for i, edit in ipairs(change.edits) do
    local record, content = records.get(edit.id), ARGV[BEFORE_CONTENTS + #change.added + i]
    if record and content == '' then
      remove_article(record)
    elseif record and edit.shows == 'nothing' then
      records.rewrite(records.set_content(record, content))
    elseif record then
      edit_article(record, edit, content)
    end
  end
  for _, id in ipairs(change.touched) do
    if records.get(id) then records.touch(records.get(id)) end
  end
end

local function queue(phase, task, each_ones_arguments)
  for _, arguments in ipairs(each_ones_arguments) do later(phase, task, unpack(arguments)) end
end

local function apply(change)
  for _, span in ipairs(change.spans) do
    call('HSET', 'offsets', span.partition, digits(math.max(span.linked, span.stop)))
    if change.published then call('HSET', 'published', span.partition, change.published) end
  end
  if statuses ~= '' then job.announce('statuses', statuses) end
  if lesson ~= '' then call('XADD', 'lessons', '*', 'data', lesson) end
  if arrivals ~= '' then call('ZADD', 'arrivals', job.terms.now, arrivals) end
  write_articles(change)
  for _, correction in ipairs(change.corrections) do corrections.record(correction) end
  queue(work.EDIT, 'add', change.mends) -- Before any search for a split, which they are there to prevent.
  queue(work.EDIT, 'cut', change.cuts)
  for _, id in ipairs(change.retries) do later(work.EDIT, 'retry', id) end
  queue(work.ADD, 'add', change.links)
  queue(work.STORIES, 'merge_stories', change.story_merges)
  queue(work.STORIES, 'move_story', change.story_moves)
end

if not job.resumed then
  if packed_change == '' then return 'done' end
  local change, layout = cmsgpack.unpack(packed_change), call('HGET', 'meta', 'layout')
  local refused = not layout and 'fenced' or refusal(change)
  if refused then return refused end
  job.begin(change, cjson.decode(layout))
  apply(change)
end

local finished = work.run()
clusters.save()
nodes.save()
records.save()
tallies.save()
job.save(finished)
return job.resumed and packed_change ~= '' and 'busy' or finished and 'done' or 'applied'
