-- The graph: one node for each article that has links. An edge is stored at both of its ends, as a
-- string of kind, state and evidence (see Edge in records.py).
-- Keys: nodes; waiting (by ref: edges whose far end is not linked yet); apart (editors' separations).

local REVERSE = {c = 'c', u = 'd', d = 'u'}
local nodes, changed_nodes = {}, {}
local any_apart = redis.call('EXISTS', P .. 'apart') == 1

local function degree(node) return node.copies + node.ups + node.downs end

local function get_node(id)
  if nodes[id] == nil then
    local packed = call('HGET', 'nodes', id)
    nodes[id] = packed and cmsgpack.unpack(packed)
    if packed then spent = spent + 2 + degree(nodes[id]) / 3 end
  end
  return nodes[id]
end

local function touch_node(node)
  if not changed_nodes[node.id] then spent = spent + 2 + degree(node) / 3 end
  changed_nodes[node.id] = true
end

local function node_of(record)
  if not get_node(record.id) then
    nodes[record.id] = {
      id = record.id, cluster = record.cluster, sequence = record.sequence, dated = record.dated,
      source = record.source, edges = {}, waits = {}, copies = 0, ups = 0, downs = 0,
    }
    touch_node(nodes[record.id])
  end
  return nodes[record.id]
end

local function kind_of(edge) return string.sub(edge, 1, 1) end
local function state_of(edge) return string.sub(edge, 2, 2) end

local COUNTER = {c = 'copies', u = 'ups', d = 'downs'}

-- Sets or, with nil, removes one end of an edge.
local function set_end(node, other, edge)
  local old = node.edges[other]
  if old then node[COUNTER[kind_of(old)]] = node[COUNTER[kind_of(old)]] - 1 end
  if edge then node[COUNTER[kind_of(edge)]] = node[COUNTER[kind_of(edge)]] + 1 end
  node.edges[other] = edge
  touch_node(node)
end

local function set_edge(u, v, kind, state, evidence)
  set_end(u, v.id, kind .. state .. evidence)
  set_end(v, u.id, REVERSE[kind] .. state .. evidence)
end

local function set_state(u, v, state)
  set_edge(u, v, kind_of(u.edges[v.id]), state, string.sub(u.edges[v.id], 3))
end

-- Sets or removes one entry of a table that is stored in a hash field.
local function set_entry(key, field, name, value)
  local packed = call('HGET', key, field)
  local entries = packed and cmsgpack.unpack(packed) or {}
  entries[name] = value
  if next(entries) then call('HSET', key, field, cmsgpack.pack(entries)) else call('HDEL', key, field) end
end

-- The articles that an editor has separated from this one, or nil.
local function separated_from(id)
  local packed = any_apart and call('HGET', 'apart', id)
  return packed and cmsgpack.unpack(packed) or nil
end

local function save_nodes()
  local kept, gone = {}, {}
  for id in pairs(changed_nodes) do
    local node = nodes[id]
    if node and (node.seat or degree(node) > 0 or next(node.waits)) then
      local n = #kept
      kept[n + 1], kept[n + 2] = id, cmsgpack.pack(node)
    else
      gone[#gone + 1] = id
      -- A review that is left for the next script would find no node.
      local record = get_record(id)
      if record then set_role(record, 'noise') end
    end
  end
  write_many('HSET', P .. 'nodes', kept)
  write_many('HDEL', P .. 'nodes', gone)
end
