-- Articles' records (see records.py), and the public lookup.
-- Keys: articles, cluster, changes (a stream of the ids written or removed, see state/catalog).
-- Gives: new_cluster_id, birth, add, get, set_content, counted_source, rewrites,
--   touch, rewrite, set_cluster, set_role, set_story, remove, save.

local job = require('job')
local store = require('store')
local tallies = require('tallies')

-- MessagePack's first byte for an array: a record without and with an editor's label, and one of 16 fields or more.
local PLAIN, LABELLED, LONG = '\150', '\151', '\220'
local OWN_FIELDS, CONTENT_FIELDS = 5, 10 -- The first ones, which are always read.
local SOURCE_KEY, REWRITES = 19, 21 -- The places of two more, which are seldom needed.
local LEAST_CHANGES_KEPT, SHARE_OF_CHANGES_KEPT = 2000, 0.2 -- A reader that is further behind reads all records.
local pack, unpack_limit = cmsgpack.pack, cmsgpack.unpack_limit
local format, sub = string.format, string.sub

local records = {}
local cached, changed, written = {}, {}, {}

-- The founder's content keeps an id from naming other news after a rollback rewinds the sequence.
local function cluster_id(ref, sequence) return format('c%s%x', sub(ref, 1, 8), sequence) end

function records.new_cluster_id(ref) return cluster_id(ref, job.next_sequence(1)) end

function records.birth(id) return tonumber(sub(id, 10), 16) end

function records.set_content(record, content)
  local _, ref, _, dated, source, topic, arrived, _, _, _, published_at =
    unpack_limit(content, CONTENT_FIELDS, sub(content, 1, 1) == LONG and 3 or 1)
  record.content, record.ref, record.source, record.topic = content, ref, source, topic
  record.dated = dated or published_at or arrived
  return record
end

-- What a cluster counts an article's source as, so that "BBC" and "bbc" are one.
function records.counted_source(record)
  if not job.terms.folds_sources then return record.source end
  return cmsgpack.unpack(record.content)[SOURCE_KEY] or string.lower(record.source)
end

function records.rewrites(record) return cmsgpack.unpack(record.content)[REWRITES] or 0 end

-- Most articles have no copy, and this is all that happens to them. So it packs what they share just once.
function records.add(ids, refs, stories, contents, offset)
  local packed, lookup, before = {}, {}, job.next_sequence(#ids) - 1
  local founder, version_and_role, no_story = PLAIN .. pack(nil), pack(job.clock, nil), pack('')
  for i = 1, #ids do
    local id, story, content = ids[i], stories[i], contents[offset + i]
    packed[2 * i - 1], lookup[2 * i - 1], lookup[2 * i], written[i] = id, id, cluster_id(refs[i], before + i), id
    packed[2 * i] = founder .. pack(before + i) .. version_and_role .. (story and pack(story) or no_story) .. content
    if story then tallies.count(records.set_content({id = id, story = story}, content), 1) end
  end
  store.write_many('HSET', 'articles', packed)
  store.write_many('HSET', 'cluster', lookup)
  store.spend(2 * #ids)
end

local function unpacked(id, packed)
  local at, cluster, sequence, version, role, story = unpack_limit(packed, OWN_FIELDS, 1)
  local record = {
    id = id, stored_cluster = cluster, sequence = sequence, version = version, role = role or 'noise', story = story,
  }
  local content_end = -1
  if sub(packed, 1, 1) == LABELLED then
    content_end = cmsgpack.unpack_one(packed, at)
    record.label = cmsgpack.unpack(sub(packed, content_end + 1))
  end
  records.set_content(record, sub(packed, at + 1, content_end))
  record.cluster = cluster or cluster_id(record.ref, sequence)
  return record
end

-- The record, or false.
function records.get(id)
  if cached[id] == nil then
    local packed = store.call('HGET', 'articles', id)
    cached[id] = packed and unpacked(id, packed)
  end
  return cached[id]
end

-- Saves a change that no result shows.
function records.rewrite(record)
  store.spend(2)
  changed[record.id] = record
end

function records.touch(record)
  record.version = job.clock
  records.rewrite(record)
end

-- Every member of a cluster of two or more stores its id, so that readers need not look the others' clusters up.
function records.set_cluster(record, cluster)
  record.cluster, record.stored_cluster = cluster, cluster
  records.rewrite(record)
end

function records.set_role(record, role)
  if record.role == role then return end
  record.role = role
  records.touch(record)
end

function records.set_story(record, story)
  tallies.count(record, -1)
  record.story = story
  tallies.count(record, 1)
  records.touch(record)
end

function records.remove(record)
  cached[record.id], changed[record.id] = false, nil
  written[#written + 1] = record.id
  store.call('HDEL', 'articles', record.id)
  store.call('HDEL', 'cluster', record.id)
end

local function log_changes()
  local stored, count = store.call('HLEN', 'articles'), store.call('HINCRBY', 'meta', 'changes', #written)
  local before, kept = count - #written, math.max(LEAST_CHANGES_KEPT, math.floor(stored * SHARE_OF_CHANGES_KEPT))
  if stored == 0 or before == 0 then store.call('DEL', 'changes') end
  if stored == 0 then return end
  local oldest, entry = digits(math.max(0, before - kept)), digits(count) .. '-' .. digits(job.clock)
  store.call('XADD', 'changes', 'MINID', oldest, entry, 'ids', pack(written))
end

function records.save()
  local packed, lookup, n = {}, {}, 0
  for id, r in pairs(changed) do
    local role = r.role ~= 'noise' and r.role or nil
    local fields = pack(r.stored_cluster, r.sequence, r.version, role, r.story) .. r.content
    packed[n + 1], packed[n + 2] = id, r.label and LABELLED .. fields .. pack(r.label) or PLAIN .. fields
    lookup[n + 1], lookup[n + 2] = id, r.cluster
    n = n + 2
    if r.version == job.clock then
      written[#written + 1] = id
      tallies.mark(r.story)
    end
  end
  store.write_many('HSET', 'articles', packed)
  store.write_many('HSET', 'cluster', lookup)
  if #written > 0 then log_changes() end
end

return records
