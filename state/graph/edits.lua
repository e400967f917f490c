-- What a batch does to the graph: edges come, articles go, editors correct.

local ENOUGH = 4 -- Edges from one article into one cluster. More would add cost and change nothing.
local CROWDED = 32 -- A node with this many edges takes only those that a neighbour needs.

local function wanted(u, v, kind, made)
  local enough = math.max(ENOUGH, job.density)
  if kind == 'u' and u.copies > 0 and degree(v) >= CROWDED then return false end -- It could not sit there.
  if kind ~= 'c' then return made < enough and degree(kind == 'u' and u or v) < CROWDED end
  return not is_core(v) or made < (degree(v) < math.max(CROWDED, 2 * enough) and enough or job.density - 1)
end

-- `links` are {other id, other ref, kind, evidence}. One whose far end is not linked yet waits for it.
function tasks.add(id, ref, links)
  local record = get_record(id)
  if not record or record.ref ~= ref then return end
  local u, ready, made = node_of(record), {}, {}
  for _, link in ipairs(links) do
    local far = get_record(link[1])
    if not far or far.ref ~= link[2] then
      set_entry('waiting', link[2], id, {id, ref, REVERSE[link[3]], link[4]})
      u.waits[link[2]] = true
      touch_node(u)
    elseif not u.edges[far.id] then
      ready[#ready + 1] = {node = node_of(far), kind = link[3], evidence = link[4]}
    end
  end
  table.sort(ready, function(a, b)
    local ours, theirs = degree(a.node), degree(b.node)
    return ours < theirs or ours == theirs and a.node.sequence < b.node.sequence
  end)
  for _, link in ipairs(ready) do
    local v = link.node
    local group, before = link.kind .. v.cluster, standing(v)
    if wanted(u, v, link.kind, made[group] or 0) then
      if link.kind ~= 'c' or is_core(v) then made[group] = (made[group] or 0) + 1 end
      set_edge(u, v, link.kind, 'l', link.evidence)
      if standing(v) ~= before then
        later(REVIEW, 'review', v.id)
        link.changed = true
      else
        later(REVIEW, 'refresh', v.id)
      end
    end
  end
  -- The newcomer goes first, so that it cannot tip the balance between two clusters that it joins.
  reconsider(u)
  for _, link in ipairs(ready) do
    if link.changed then later(HOLD, 'hold', link.node.id) end
  end
end

-- The edges that waited for this content.
function tasks.wake(id, ref)
  local packed, links = call('HGET', 'waiting', ref), {}
  for other, link in pairs(packed and cmsgpack.unpack(packed) or {}) do
    local node = get_node(other)
    node.waits[ref] = nil
    touch_node(node)
    links[#links + 1] = link
  end
  call('HDEL', 'waiting', ref)
  tasks.add(id, ref, links)
end

function tasks.drop(id)
  local u, left = get_node(id), RELABEL_AT_ONCE
  if not u then return end
  for other, edge in pairs(u.edges) do
    if left == 0 then return later(RELABEL, 'drop', id) end
    left = left - 1
    local v = get_node(other)
    local before = standing(v)
    set_end(u, other, nil)
    set_end(v, id, nil)
    if state_of(edge) == 'h' then loosen(v, id) end
    if v.anchor == id or standing(v) ~= before then reconsider(v) else later(REVIEW, 'refresh', other) end
    if v.anchor == id then v.anchor = nil end
  end
  for ref in pairs(u.waits) do set_entry('waiting', ref, id, nil) end
  if u.seat then enrol(u, -1) end
  call('ZREM', 'seeds:' .. u.cluster, id)
  touch_node(u)
  nodes[id] = false
end

-- The article's date or source changed.
function tasks.refile(id)
  local node, record = get_node(id), get_record(id)
  if not node then return end
  local seated = node.seat
  if seated then enrol(node, -1) end
  node.dated, node.source = record.dated, record.source
  if seated then enrol(node, 1) end
  touch_node(node)
end

function tasks.cut(id, other)
  local u = get_node(id)
  if u and u.edges[other] then let_go(u, get_node(other), 'r') end
end

-- A separation was undone: the edges refused for it get another try.
function tasks.retry(id)
  local u = get_node(id)
  for other, edge in pairs(u and u.edges or {}) do
    if state_of(edge) == 'r' then
      set_state(u, get_node(other), 'l')
      reconsider(u)
      reconsider(get_node(other))
    end
  end
end

local function set_apart(id, other, apart)
  any_apart = true
  set_entry('apart', id, other, apart or nil)
  local node = get_node(id)
  if node and node.seat then
    enrol(node, -1)
    enrol(node, 1)
  end
end
