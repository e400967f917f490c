-- Who is in which cluster, and what follows from that. Only clusters of two or more are stored.
-- Keys: clusters (see Summary in records.py), info, sources, redirects, redirect-times, and two
-- sorted sets of "<cluster>\0<rank><article id>": members (the shown one first), dated (the original first).

local MEMBER_RANK, DATED_RANK = 13, 25 -- Characters.
local RELABEL_AT_ONCE = 100
local clusters, changed_clusters = {}, {}

local function is_core(node) return node.copies + 1 >= job.density end

local function role_of(node)
  if node.anchor then return 'border' end
  if not is_core(node) then return 'noise' end
  for _, edge in pairs(node.edges) do
    if state_of(edge) ~= 'r' then return 'core' end
  end
  return 'noise'
end

local function get_cluster(id)
  if not clusters[id] then
    local packed = call('HGET', 'clusters', id)
    clusters[id] = packed and cmsgpack.unpack(packed) or {size = 0, sources = 0, apart = {}}
  end
  return clusters[id]
end

local function size_around(node) return node.seat and get_cluster(node.cluster).size or 1 end

local function members(key, cluster_id, rank, count)
  local found = call('ZRANGEBYLEX', key, '[' .. cluster_id .. '\0', '(' .. cluster_id .. '\1', 'LIMIT', 0, count)
  for i, place in ipairs(found) do found[i] = string.sub(place, #cluster_id + rank + 2) end
  return found
end

-- A node's `seat` is its rank among the members, or nil while it is alone.
local function seat_for(node) return string.format('%d%012x', node.anchor and 1 or 0, node.sequence) end

-- Counts a node into (1) or out of (-1) its cluster.
local function enrol(node, step)
  local cluster, start = get_cluster(node.cluster), node.cluster .. '\0'
  local seat = node.seat or seat_for(node)
  local member = start .. seat .. node.id
  local dated = start .. sortable(node.dated) .. string.sub(seat, 2) .. node.id
  if step > 0 then
    call('ZADD', 'members', '0', member)
    call('ZADD', 'dated', '0', dated)
  else
    call('ZREM', 'members', member)
    call('ZREM', 'dated', dated)
  end
  if node.source ~= '' then
    local count = call('HINCRBY', 'sources', start .. node.source, step)
    if count == 0 then call('HDEL', 'sources', start .. node.source) end
    if count == 0 or count == step then cluster.sources = cluster.sources + step end
  end
  cluster.size = cluster.size + step
  cluster.apart[node.id] = step > 0 and separated_from(node.id) and true or nil
  node.seat = step > 0 and seat or nil
  if not changed_clusters[node.cluster] then spent = spent + 6 end
  changed_clusters[node.cluster] = cluster
  touch_node(node)
end

-- Brings a node's role, and its rank among the members, up to date.
local function refresh(node)
  if node.seat and node.seat ~= seat_for(node) then
    enrol(node, -1)
    enrol(node, 1)
  end
  set_role(get_record(node.id), role_of(node))
end

function tasks.refresh(id)
  if get_node(id) then refresh(get_node(id)) end
end

local function move(node, cluster_id, story)
  if node.seat then enrol(node, -1) end
  node.cluster = cluster_id
  enrol(node, 1)
  local record = get_record(node.id)
  record.cluster = cluster_id
  if story and story ~= record.story then
    tally(record, -1)
    record.story = story
    tally(record, 1)
  end
  touch_record(record)
  table.insert(news.moved, node.id)
end

function tasks.absorb(from, into, story)
  -- Never leave one behind: it would count as alone, and no longer be listed.
  local size = get_cluster(from).size
  local count = size <= RELABEL_AT_ONCE + 1 and size or RELABEL_AT_ONCE
  for _, id in ipairs(members('members', from, MEMBER_RANK, count)) do move(get_node(id), into, story) end
  if count < size then later(RELABEL, 'absorb', from, into, story) end
end

-- Whether u's cluster keeps its id when it meets v's: the larger does, or else the older.
local function outranks(u, v)
  local ours, theirs = size_around(u), size_around(v)
  return ours > theirs or ours == theirs and birth(u.cluster) < birth(v.cluster)
end

local function kept_apart(u, v)
  if not any_apart then return false end
  local function watched(node) return node.seat and get_cluster(node.cluster).apart or {[node.id] = true} end
  local theirs = watched(v)
  for id in pairs(watched(u)) do
    for other in pairs(separated_from(id) or {}) do
      if theirs[other] then return true end
    end
  end
  return false
end

local function merge(u, v)
  local pair = {u.id, v.id}
  if not outranks(u, v) then u, v = v, u end
  if not u.seat then
    enrol(u, 1)
    get_cluster(u.cluster).shown = u.id
  end
  -- Nobody has seen an id that was born in this job, so nobody needs telling that it is gone.
  if birth(v.cluster) <= job.base then
    call('HSET', 'redirects', v.cluster, u.cluster)
    call('ZADD', 'redirect-times', job.now, v.cluster)
    table.insert(news.events, {event = 'merged', cluster_id = u.cluster, others = {v.cluster}, pair = pair})
  end
  local story = get_record(u.id).story
  if v.seat then tasks.absorb(v.cluster, u.cluster, story) else move(v, u.cluster, story) end
end

-- The last member of a cluster stands alone under the same id.
local function dissolve(node)
  enrol(node, -1)
  local record = get_record(node.id)
  if record then touch_record(record) end
end

local function save_clusters()
  for id, cluster in pairs(changed_clusters) do
    local shown = members('members', id, MEMBER_RANK, 1)[1]
    if shown and cluster.shown and shown ~= cluster.shown then
      table.insert(news.moved, cluster.shown)
      table.insert(news.moved, shown)
    end
    if cluster.size == 1 then dissolve(get_node(shown)) end
    if cluster.size == 0 then
      call('HDEL', 'clusters', id)
      call('HDEL', 'info', id)
    else
      cluster.shown, cluster.original, cluster.version = shown, members('dated', id, DATED_RANK, 1)[1], clock
      call('HSET', 'clusters', id, cmsgpack.pack(cluster))
      call('HSET', 'info', id, cjson.encode(
        {shown_id = shown, original_id = cluster.original, size = cluster.size, source_count = cluster.sources}))
    end
  end
end
