-- Who is in which cluster. Only clusters of two or more are stored.
-- Keys: clusters (see Summary in records.py), info, sources, and two sorted sets of
--   "<cluster>\0<rank><article id>": members (the shown one first), dated (the original first).
-- Gives: get, size_around, members, enter, leave, refile, refresh, move, save. Task: refresh.

local corrected = require('corrected')
local job = require('job')
local nodes = require('nodes')
local records = require('records')
local store = require('store')
local tallies = require('tallies')
local work = require('work')

local RANK_LENGTH = {members = 13, dated = 25}
local SAVING_COST = 6
local call = store.call

local clusters = {}
local cached, changed = {}, {}

function clusters.get(id)
  cached[id] = cached[id] or store.entries('clusters', id) or {size = 0, sources = 0, apart = {}}
  return cached[id]
end

function clusters.size_around(node) return node.rank and clusters.get(node.cluster).size or 1 end

local function listed(key, cluster_id, count, from)
  from = from or cluster_id .. '\0'
  local found = call('ZRANGEBYLEX', key, '(' .. from, '(' .. cluster_id .. '\1', 'LIMIT', 0, count)
  local last = found[#found]
  for i, place in ipairs(found) do found[i] = string.sub(place, #cluster_id + RANK_LENGTH[key] + 2) end
  return found, last
end

-- Up to `count` ids, and the place to go on from.
function clusters.members(cluster_id, count, from) return listed('members', cluster_id, count, from) end

-- A node's `rank` orders it among the members. It has none while it is alone.
local function rank_for(node) return string.format('%d%012x', node.anchor and 1 or 0, node.sequence) end

local function places(node)
  local start = node.cluster .. '\0'
  return start .. node.rank .. node.id, start .. tallies.sortable(node.dated) .. string.sub(node.rank, 2) .. node.id
end

local function count(node, step)
  local cluster = clusters.get(node.cluster)
  if node.source ~= '' then
    local field = node.cluster .. '\0' .. node.source
    local articles = call('HINCRBY', 'sources', field, step)
    if articles == 0 then call('HDEL', 'sources', field) end
    if articles == 0 or articles == step then cluster.sources = cluster.sources + step end
  end
  cluster.size = cluster.size + step
  cluster.apart[node.id] = step > 0 and corrected.apart_from(node.id) and true or nil
  if not changed[node.cluster] then store.spend(SAVING_COST) end
  changed[node.cluster] = cluster
  nodes.touch(node)
end

function clusters.enter(node)
  node.rank = rank_for(node)
  local member, dated = places(node)
  call('ZADD', 'members', '0', member)
  call('ZADD', 'dated', '0', dated)
  count(node, 1)
end

function clusters.leave(node)
  if not node.rank then return end
  local member, dated = places(node)
  call('ZREM', 'members', member)
  call('ZREM', 'dated', dated)
  count(node, -1)
  node.rank = nil
end

-- Lists a node anew, by what its record and the editors now say.
function clusters.refile(node)
  local record, member = records.get(node.id), node.rank
  clusters.leave(node)
  if record then node.dated, node.source = record.dated, records.counted_source(record) end
  if member then clusters.enter(node) end
  nodes.touch(node)
end

local function role_of(node)
  if node.anchor then return 'border' end
  if not nodes.is_core(node) then return 'noise' end
  for _, edge in pairs(node.edges) do
    if nodes.state_of(edge) ~= nodes.REFUSED then return 'core' end
  end
  return 'noise'
end

-- Brings a node's role, and its rank among the members, up to date.
function clusters.refresh(node)
  if node.rank and node.rank ~= rank_for(node) then clusters.refile(node) end
  records.set_role(records.get(node.id), role_of(node))
end

function clusters.move(node, cluster_id, story)
  local record = records.get(node.id)
  clusters.leave(node)
  node.cluster = cluster_id
  records.set_cluster(record, cluster_id)
  clusters.enter(node)
  if story and story ~= record.story then
    records.set_story(record, story)
    corrected.recheck({node.id})
  end
  records.touch(record)
  job.moved(node.id)
end

-- The last member of a cluster stands alone under the same id.
local function dissolve(node)
  clusters.leave(node)
  local record = records.get(node.id)
  if record then records.touch(record) end
end

function clusters.save()
  for id, cluster in pairs(changed) do
    local shown, original = listed('members', id, 1)[1], listed('dated', id, 1)[1]
    if shown and cluster.shown and (shown ~= cluster.shown or original ~= (cluster.original or shown)) then
      job.moved(cluster.shown)
      job.moved(shown)
    end
    if cluster.size == 1 then dissolve(nodes.get(shown)) end
    if cluster.size == 0 then
      call('HDEL', 'clusters', id)
      call('HDEL', 'info', id)
    else
      cluster.shown, cluster.original, cluster.version = shown, original, job.clock
      call('HSET', 'clusters', id, cmsgpack.pack(cluster))
      call('HSET', 'info', id, cjson.encode(
        {shown_id = shown, original_id = original, size = cluster.size, source_count = cluster.sources}))
    end
  end
end

work.define({refresh = function(id) if nodes.get(id) then clusters.refresh(nodes.get(id)) end end})

return clusters
