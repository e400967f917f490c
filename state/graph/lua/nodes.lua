-- The graph: one node for each article that has links. A link is stored at both of its ends, as an edge:
-- a string of kind, state and evidence (see Edge in records.py).
-- Keys: nodes.
-- Gives: the kinds and states, REVERSE, kind_of, state_of, evidence_of, strength, degree, is_core,
--   get, of, touch, link, unlink, set_state, remove, save.

local job = require('job')
local records = require('records')
local store = require('store')

local COPY, ABRIDGES, ABRIDGED_BY, JOINED = 'c', 'u', 'd', 'j'
local HELD, LOOSE, REFUSED = 'h', 'l', 'r'
local REVERSE = {[COPY] = COPY, [ABRIDGES] = ABRIDGED_BY, [ABRIDGED_BY] = ABRIDGES, [JOINED] = JOINED}
-- The field of a node that counts its edges of each kind.
local COUNTER = {[COPY] = 'copies', [ABRIDGES] = 'fuller', [ABRIDGED_BY] = 'shorter', [JOINED] = 'joins'}
local ARRAY_OF_12 = '\156' -- In MessagePack.
local sub, terms = string.sub, job.terms

local nodes = {
  COPY = COPY, ABRIDGES = ABRIDGES, JOINED = JOINED, REVERSE = REVERSE, HELD = HELD, LOOSE = LOOSE, REFUSED = REFUSED,
}
local cached, changed = {}, {}

local function kind_of(edge) return sub(edge, 1, 1) end
local function degree(node) return node.copies + node.fuller + node.shorter + node.joins end
nodes.kind_of, nodes.degree = kind_of, degree

function nodes.state_of(edge) return sub(edge, 2, 2) end
function nodes.evidence_of(edge) return sub(edge, 3) end
function nodes.strength(evidence) return tonumber(sub(evidence, 1, 2), 16) or math.huge end -- An editor gives none.

function nodes.is_core(node) return node.copies + 1 >= terms.density or node.joins > 0 end

local function packed(n)
  return ARRAY_OF_12 .. cmsgpack.pack(n.cluster, n.anchor, n.edges, n.waits, n.rank, n.sequence, n.dated, n.source,
    n.copies, n.fuller, n.shorter, n.joins)
end

local function unpacked(id, stored)
  if sub(stored, 1, 1) ~= ARRAY_OF_12 then -- Format 1 named its fields.
    local n = cmsgpack.unpack(stored)
    n.rank, n.fuller, n.shorter, n.joins = n.seat, n.ups, n.downs, 0
    return n
  end
  local cluster, anchor, edges, waits, rank, sequence, dated, source, copies, fuller, shorter, joins =
    cmsgpack.unpack(sub(stored, 2))
  return {
    id = id, cluster = cluster, anchor = anchor, edges = edges, waits = waits, rank = rank, sequence = sequence,
    dated = dated, source = source, copies = copies, fuller = fuller, shorter = shorter, joins = joins,
  }
end

-- The node, or false.
function nodes.get(id)
  local node = cached[id]
  if node == nil then
    local stored = store.call('HGET', 'nodes', id)
    node = stored and unpacked(id, stored)
    cached[id] = node
    if node then store.spend(2 + degree(node) / 3) end
  end
  return node
end

local function touch(node)
  if changed[node.id] then return end
  store.spend(2 + degree(node) / 3)
  changed[node.id] = true
end
nodes.touch = touch

-- The article's node, which is made if need be.
function nodes.of(record)
  if not nodes.get(record.id) then
    cached[record.id] = {
      id = record.id, cluster = record.cluster, sequence = record.sequence, dated = record.dated,
      source = records.counted_source(record), edges = {}, waits = {}, copies = 0, fuller = 0, shorter = 0, joins = 0,
    }
    touch(cached[record.id])
  end
  return cached[record.id]
end

-- Links two nodes that have no link yet. `kind` is what u is to v.
function nodes.link(u, v, kind, evidence)
  local reverse = REVERSE[kind]
  local ours, theirs = COUNTER[kind], COUNTER[reverse]
  u.edges[v.id], u[ours] = kind .. LOOSE .. evidence, u[ours] + 1
  v.edges[u.id], v[theirs] = reverse .. LOOSE .. evidence, v[theirs] + 1
  touch(u)
  touch(v)
end

function nodes.unlink(u, v)
  local kind = kind_of(u.edges[v.id])
  local ours, theirs = COUNTER[kind], COUNTER[REVERSE[kind]]
  u.edges[v.id], u[ours] = nil, u[ours] - 1
  v.edges[u.id], v[theirs] = nil, v[theirs] - 1
  touch(u)
  touch(v)
end

function nodes.set_state(u, v, state)
  local edge = u.edges[v.id]
  local kind, rest = kind_of(edge), state .. sub(edge, 3)
  u.edges[v.id], v.edges[u.id] = kind .. rest, REVERSE[kind] .. rest
  touch(u)
  touch(v)
end

function nodes.remove(node)
  touch(node)
  cached[node.id] = false
end

function nodes.save()
  local kept, gone = {}, {}
  for id in pairs(changed) do
    local node = cached[id]
    if node and (node.rank or degree(node) > 0 or next(node.waits)) then
      local n = #kept
      kept[n + 1], kept[n + 2] = id, packed(node)
    else
      gone[#gone + 1] = id
      -- A review that is left for the next script would find no node.
      local record = records.get(id)
      if record then records.set_role(record, 'noise') end
    end
  end
  store.write_many('HSET', 'nodes', kept)
  store.write_many('HDEL', 'nodes', gone)
end

return nodes
