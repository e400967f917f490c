-- Incremental DBSCAN. A cluster is what its held edges connect: every copy edge between two cores, and one
-- edge from each border point to its anchor. A change first lets go of edges that no longer qualify
-- (REVIEW), then parts what fell apart (SPLIT), then holds new edges and merges (HOLD).

-- Whether border points may sit with this node: a core, or a report that is nobody's copy or abridgement.
local function stands(node) return is_core(node) or node.copies + node.ups == 0 end

local function standing(node) return (is_core(node) and 4 or 0) + (node.copies > 0 and 2 or 0) + math.min(node.ups, 1) end

local function may_sit(u, v)
  local kind = kind_of(u.edges[v.id])
  return not stands(u) and (kind == 'c' and is_core(v) or kind == 'u' and u.copies == 0 and stands(v))
end

local function joins_cores(u, v) return kind_of(u.edges[v.id]) == 'c' and is_core(u) and is_core(v) end

local function may_hold(u, v)
  return joins_cores(u, v) or not u.anchor and may_sit(u, v) or not v.anchor and may_sit(v, u)
end

local function reconsider(node)
  later(REVIEW, 'review', node.id)
  later(HOLD, 'hold', node.id)
end

local function fasten(u, v)
  set_state(u, v, 'h')
  if may_sit(v, u) then u, v = v, u end
  if may_sit(u, v) then
    u.anchor = v.id
    refresh(u)
  end
end

local function let_go(u, v, state)
  set_state(u, v, state)
  if u.anchor == v.id then u.anchor = nil end
  if v.anchor == u.id then v.anchor = nil end
  loosen(u, v.id)
  loosen(v, u.id)
  reconsider(u)
  reconsider(v)
end

function tasks.review(id)
  local u = get_node(id)
  if not u then return end
  if u.anchor and not may_sit(u, get_node(u.anchor)) then
    u.anchor = nil
    touch_node(u)
  end
  for other, edge in pairs(u.edges) do
    local v, state = get_node(other), state_of(edge)
    spent = spent + 1
    if state == 'h' and not (joins_cores(u, v) or u.anchor == other or v.anchor == id and may_sit(v, u)) then
      let_go(u, v, 'l')
    elseif state == 'l' and u.cluster == v.cluster and may_hold(u, v) then
      fasten(u, v)
    end
  end
  refresh(u)
end

-- Joins one more cluster at a time, first the one whose id would survive them all.
function tasks.hold(id)
  local u, best = get_node(id), nil
  if not u then return end
  spent = spent + degree(u) / 3
  for other, edge in pairs(u.edges) do
    local v = state_of(edge) == 'l' and get_node(other)
    if v and may_hold(u, v) then
      if u.cluster == v.cluster then fasten(u, v) elseif not best or outranks(v, best) then best = v end
    end
  end
  if not best then return end
  if kept_apart(u, best) then
    set_state(u, best, 'r')
    refresh(u)
    refresh(best)
  else
    fasten(u, best)
    merge(u, best)
  end
  later(HOLD, 'hold', id)
end
