-- Finds out whether a cluster that lost edges is still whole, and parts it if not.
-- Keys: seeds:<cluster> (nodes beside a lost edge), and while a search runs: seen, trail (the nodes in the
--   order found, so that each part is one stretch of it).
-- Gives: suspect, forget. Tasks: split, search, carve, end_search.

local clusters = require('clusters')
local job = require('job')
local nodes = require('nodes')
local records = require('records')
local store = require('store')
local work = require('work')

local VISIT_AT_ONCE = 50
local call = store.call

local split, tasks = {}, {}

-- Notes that `node` lost a held edge to the article `other`.
function split.suspect(node, other)
  if not node.rank then return end
  local seeds = 'seeds:' .. node.cluster
  if call('ZADD', seeds, node.sequence, node.id) == 1 and call('ZCARD', seeds) == 1 then
    work.later(work.SPLIT, 'split', node.cluster, {node.id, other})
  end
end

function split.forget(node) call('ZREM', 'seeds:' .. node.cluster, node.id) end

local function reach(id, seeds)
  if call('SADD', 'seen', id) == 1 then
    call('RPUSH', 'trail', id)
    call('ZREM', seeds, id)
  end
end

function tasks.end_search()
  call('UNLINK', 'seen')
  call('UNLINK', 'trail')
end

function tasks.carve(first, last, cluster_id)
  local stop = math.min(last, first + work.AT_ONCE - 1)
  for _, id in ipairs(call('LRANGE', 'trail', first, stop)) do clusters.move(nodes.get(id), cluster_id) end
  if stop < last then work.later(work.RELABEL, 'carve', stop + 1, last, cluster_id) end
end

local function part(search)
  local parts, largest, others = search.parts, nil, {}
  for _, piece in ipairs(parts) do
    if not largest or piece.size > largest.size or piece.size == largest.size and piece.oldest < largest.oldest then
      largest = piece
    end
  end
  for _, piece in ipairs(parts) do
    if piece ~= largest then
      others[#others + 1] = records.new_cluster_id(string.sub(search.cluster, 2))
      work.later(work.RELABEL, 'carve', piece.first, piece.first + piece.size - 1, others[#others])
    end
  end
  job.event({event = 'split', cluster_id = search.cluster, others = others, pair = search.pair})
end

-- Walks the held edges from one seed. The usual end comes early: it has met all the other seeds.
function tasks.search(search)
  local seeds, parts = 'seeds:' .. search.cluster, search.parts
  local ids = call('LRANGE', 'trail', search.visited, search.visited + VISIT_AT_ONCE - 1)
  for _, id in ipairs(ids) do
    local node, piece = nodes.get(id), parts[#parts]
    piece.size, piece.oldest = piece.size + 1, math.min(piece.oldest or node.sequence, node.sequence)
    for other, edge in pairs(node.edges) do
      if nodes.state_of(edge) == nodes.HELD then reach(other, seeds) end
    end
  end
  search.visited = search.visited + #ids
  if #ids == 0 then
    local seed = call('ZRANGE', seeds, 0, 0)[1]
    if not seed then return #parts > 1 and part(search) end
    parts[#parts + 1] = {first = search.visited, size = 0}
    reach(seed, seeds)
  end
  if #parts > 1 or call('EXISTS', seeds) == 1 then work.later(work.RELABEL, 'search', search) end
end

-- One search at a time: it and the relabelling that follows run ahead of every other phase.
function tasks.split(cluster_id, pair)
  tasks.search({cluster = cluster_id, pair = pair, visited = 0, parts = {}})
  work.later(work.EDIT, 'end_search')
end

work.define(tasks)

return split
