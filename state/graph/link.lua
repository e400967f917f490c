-- Link: applies one batch, with its offsets, or nothing.
-- Keys: all of the namespace's own slot.
-- Arguments: the change (see link.py), or '' only to finish stored work; what to announce; the lesson; the
--   arrivals; then the content of each added article, and of each edited one ('' removes it).
-- Reply: 'done'; 'applied', with work left; or, with nothing of the batch
--   written: 'busy' with earlier work, 'fenced' out of a partition, in 'conflict' with another writer.

local CONTENTS = 4

local function refusal(change)
  for _, span in ipairs(change.spans) do
    if call('HGET', 'owners', span.partition) ~= digits(span.token) then return 'fenced' end
    if call('HGET', 'offsets', span.partition) ~= digits(span.linked) then return 'fenced' end
  end
  if change.corrections_seen and change.corrections_seen ~= (tonumber(meta[5]) or 0) then return 'conflict' end
  for _, known in ipairs(read_many('HMGET', P .. 'cluster', change.added)) do
    if known then return 'conflict' end
  end
  for _, edit in ipairs(change.edits) do
    local record = get_record(edit.id) or {sequence = 0, revision = 0}
    if record.sequence ~= edit.sequence or record.revision ~= edit.revision then return 'conflict' end
  end
end

local function wake(ids, refs)
  if call('EXISTS', 'waiting') == 0 then return end
  for i, waiting in ipairs(read_many('HMGET', P .. 'waiting', refs)) do
    if waiting then later(ADD, 'wake', ids[i], refs[i]) end
  end
end

-- Most articles have no copy, and this is all that happens to them.
local function add_articles(ids, refs, stories)
  local packed, lookup = {}, {}
  for i, id in ipairs(ids) do
    local cluster_id, story, content = new_cluster_id(refs[i]), stories[i] or '', ARGV[CONTENTS + i]
    packed[2 * i - 1], packed[2 * i] = id, pack_record(cluster_id, sequence, 'noise', story, content)
    lookup[2 * i - 1], lookup[2 * i] = id, cluster_id
    if stories[i] then tally(with_content({id = id, story = story}, content), 1) end
  end
  write_many('HSET', P .. 'articles', packed)
  write_many('HSET', P .. 'cluster', lookup)
  spent = spent + 2 * #ids
  wake(ids, refs)
end

local function edit_article(edit, content)
  local record = get_record(edit.id)
  if not record then return end
  tally(record, -1)
  if content == '' then
    records[edit.id] = false
    call('HDEL', 'articles', edit.id)
    call('HDEL', 'cluster', edit.id)
    if not job.silent then call('ZADD', 'deleted', job.now, edit.id) end
    return later(EDIT, 'drop', edit.id)
  end
  local ref, dated, source = record.ref, record.dated, record.source
  with_content(record, content)
  if record.ref ~= ref then
    record.cluster, record.role, record.story = new_cluster_id(record.ref), 'noise', edit.story
    later(EDIT, 'drop', edit.id)
    wake({edit.id}, {record.ref})
  elseif record.dated ~= dated or record.source ~= source then
    later(EDIT, 'refile', edit.id)
  end
  tally(record, 1)
  touch_record(record)
end

-- A correction counts once, however often the journal repeats it.
local function correct(correction)
  local subject = table.concat(correction.ids, '\255')
  if correction.at <= (tonumber(call('HGET', 'corrections', subject)) or -1) then return end
  call('HSET', 'corrections', subject, digits(correction.at))
  call('ZADD', 'correction-times', job.now, subject)
  call('HINCRBY', 'meta', 'corrections', 1)
  announce('correction', cmsgpack.pack(correction))
  if correction.action ~= 'delete' then
    set_apart(correction.ids[1], correction.ids[2], correction.action == 'separate')
    set_apart(correction.ids[2], correction.ids[1], correction.action == 'separate')
  end
end

local function apply(change)
  job = {density = change.density, now = change.now, silent = change.silent, base = sequence}
  for _, span in ipairs(change.spans) do
    call('HSET', 'offsets', span.partition, digits(math.max(span.linked, span.stop)))
    if change.published then call('HSET', 'published', span.partition, change.published) end
  end
  if ARGV[2] ~= '' then announce('statuses', ARGV[2]) end
  if ARGV[3] ~= '' then call('XADD', 'lessons', '*', 'data', ARGV[3]) end
  if ARGV[4] ~= '' then call('ZADD', 'arrivals', job.now, ARGV[4]) end
  add_articles(change.added, change.refs, change.stories)
  for i, edit in ipairs(change.edits) do edit_article(edit, ARGV[CONTENTS + #change.added + i]) end
  for _, correction in ipairs(change.corrections) do correct(correction) end
  for _, id in ipairs(change.touched) do
    if get_record(id) then touch_record(get_record(id)) end
  end
  -- Mending edges go in before any search for a split, which they are there to prevent.
  for _, links in ipairs(change.mends) do later(EDIT, 'add', unpack(links)) end
  for _, pair in ipairs(change.cuts) do later(EDIT, 'cut', unpack(pair)) end
  for _, id in ipairs(change.retries) do later(EDIT, 'retry', id) end
  for _, links in ipairs(change.links) do later(ADD, 'add', unpack(links)) end
end

local resumed = job and true
if not resumed then
  if ARGV[1] == '' then return 'done' end
  local change = cmsgpack.unpack(ARGV[1])
  local refused = refusal(change)
  if refused then return refused end
  apply(change)
end

local finished = work()
save_clusters()
save_nodes()
save_records()
if #news.moved + #news.events > 0 then announce('news', cmsgpack.pack(news)) end
call('HSET', 'meta', 'clock', digits(clock), 'sequence', digits(sequence))
if finished then call('HDEL', 'meta', 'job') else call('HSET', 'meta', 'job', cmsgpack.pack(job)) end
return resumed and ARGV[1] ~= '' and 'busy' or finished and 'done' or 'applied'
