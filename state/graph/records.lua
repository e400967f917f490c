-- Articles' records (see records.py), the public lookup, and the counts of stories and topics.
-- Keys: articles, cluster, story-members, story-sizes, story-latest, topic-sizes.

local records, changed_records = {}, {}
local story_places, story_growth, story_latest, topic_growth = {}, {}, {}, {}

-- A time as text that sorts, years before 1970 included.
local function sortable(milliseconds) return string.format('%013x', milliseconds + 2 ^ 46) end

-- The founder's content keeps an id from naming other news after a rollback rewinds the sequence.
local function new_cluster_id(ref)
  sequence = sequence + 1
  return string.format('c%s%x', string.sub(ref, 1, 8), sequence)
end

local function birth(cluster_id) return tonumber(string.sub(cluster_id, 10), 16) end

local function pack_record(cluster, number, role, story, content)
  return '\150' .. cmsgpack.pack(cluster, number, clock, role, story) .. content
end

local function with_content(record, content)
  record.content = content
  local header = string.byte(content) == 0xdc and 3 or 1 -- MessagePack's is longer from 16 fields on.
  record.ref, record.revision, record.dated, record.source, record.topic, record.arrived =
    select(2, cmsgpack.unpack_limit(content, 6, header))
  return record
end

local function get_record(id)
  if records[id] == nil then
    local packed = call('HGET', 'articles', id)
    records[id] = false
    if packed then
      local offset, cluster, number, _, role, story = cmsgpack.unpack_limit(packed, 5, 1)
      local record = {id = id, cluster = cluster, sequence = number, role = role, story = story}
      records[id] = with_content(record, string.sub(packed, offset + 1))
    end
  end
  return records[id]
end

local function touch_record(record)
  spent = spent + 2
  changed_records[record.id] = record
end

local function set_role(record, role)
  if record.role == role then return end
  record.role = role
  touch_record(record)
end

-- Counts an article into (1) or out of (-1) its story and topic.
local function tally(record, step)
  local story, topic = record.story, record.topic
  if topic then topic_growth[topic] = (topic_growth[topic] or 0) + step end
  if story == '' then return end
  spent = spent + 1
  story_places[story .. '\0' .. sortable(record.dated) .. record.id] = step > 0
  story_growth[story] = (story_growth[story] or 0) + step
  if step > 0 then
    -- A date in the future must not pass for the present.
    story_latest[story] = math.max(story_latest[story] or -math.huge, math.min(record.dated, record.arrived))
  end
end

local function save_tallies()
  local entering, leaving = {}, {}
  for place, present in pairs(story_places) do
    if present then entering[#entering + 1] = '0' end
    table.insert(present and entering or leaving, place)
  end
  write_many('ZREM', P .. 'story-members', leaving)
  write_many('ZADD', P .. 'story-members', entering)
  for story, growth in pairs(story_growth) do
    local size = tonumber(call('ZINCRBY', 'story-sizes', growth, story))
    if size <= 0 then call('ZREM', 'story-sizes', story) end
    if size >= 2 and story_latest[story] then call('ZADD', 'story-latest', 'GT', story_latest[story], story) end
    if size < 2 and growth < 0 then call('ZREM', 'story-latest', story) end
  end
  for topic, growth in pairs(topic_growth) do
    if call('HINCRBY', 'topic-sizes', topic, growth) <= 0 then call('HDEL', 'topic-sizes', topic) end
  end
end

local function save_records()
  local packed, lookup = {}, {}
  for id, record in pairs(changed_records) do
    local n = #packed
    packed[n + 1], packed[n + 2] = id, pack_record(record.cluster, record.sequence, record.role, record.story, record.content)
    lookup[n + 1], lookup[n + 2] = id, record.cluster
  end
  write_many('HSET', P .. 'articles', packed)
  write_many('HSET', P .. 'cluster', lookup)
  save_tallies()
end
