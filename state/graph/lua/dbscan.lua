-- Incremental DBSCAN. A cluster is what its held edges connect: every copy edge between two cores, and one
-- edge from each border point to its anchor. A change first lets go of edges that no longer qualify
-- (REVIEW), then parts what fell apart (SPLIT), then holds new edges and merges (HOLD).
-- Gives: standing, reconsider, let_go. Tasks: review, hold.

local clusters = require('clusters')
local corrected = require('corrected')
local merge = require('merge')
local nodes = require('nodes')
local split = require('split')
local store = require('store')
local work = require('work')

local COPY, ABRIDGES, JOINED, HELD, LOOSE = nodes.COPY, nodes.ABRIDGES, nodes.JOINED, nodes.HELD, nodes.LOOSE
local is_core, kind_of, state_of = nodes.is_core, nodes.kind_of, nodes.state_of

local dbscan, tasks = {}, {}

-- Whether a node can be an anchor: a core, or a report that is nobody's copy or abridgement.
local function stands(node) return is_core(node) or node.copies + node.fuller == 0 end

-- All that its neighbours' places depend on, as one number.
function dbscan.standing(node)
  return (is_core(node) and 4 or 0) + (node.copies > 0 and 2 or 0) + (node.fuller > 0 and 1 or 0)
end

-- Whether v may be u's anchor.
local function may_border(u, v)
  if stands(u) then return false end
  local kind = kind_of(u.edges[v.id])
  return kind == COPY and is_core(v) or kind == ABRIDGES and u.copies == 0 and stands(v)
end

local function joins_cores(u, v)
  local kind = kind_of(u.edges[v.id])
  return kind == COPY and is_core(u) and is_core(v) or kind == JOINED
end

local function may_hold(u, v)
  return joins_cores(u, v) or not u.anchor and may_border(u, v) or not v.anchor and may_border(v, u)
end

function dbscan.reconsider(node)
  work.later(work.REVIEW, 'review', node.id)
  work.later(work.HOLD, 'hold', node.id)
end

local function hold_edge(u, v)
  nodes.set_state(u, v, HELD)
  if is_core(u) and is_core(v) then return end
  if may_border(v, u) then u, v = v, u end
  if may_border(u, v) then
    u.anchor = v.id
    clusters.refresh(u)
  end
end

function dbscan.let_go(u, v, state)
  nodes.set_state(u, v, state)
  if u.anchor == v.id then u.anchor = nil end
  if v.anchor == u.id then v.anchor = nil end
  split.suspect(u, v.id)
  split.suspect(v, u.id)
  dbscan.reconsider(u)
  dbscan.reconsider(v)
end

function tasks.review(id)
  local u = nodes.get(id)
  if not u then return end
  if u.anchor and not may_border(u, nodes.get(u.anchor)) then
    u.anchor = nil
    nodes.touch(u)
  end
  store.spend(nodes.degree(u))
  for other, edge in pairs(u.edges) do
    local v, state = nodes.get(other), state_of(edge)
    if state == HELD and not (joins_cores(u, v) or u.anchor == other or v.anchor == id and may_border(v, u)) then
      dbscan.let_go(u, v, LOOSE)
    elseif state == LOOSE and u.cluster == v.cluster and may_hold(u, v) then
      hold_edge(u, v)
    end
  end
  clusters.refresh(u)
end

-- Whether u goes to v's cluster before w's. The one whose id would survive is first. Where editors have
-- separated articles, u may get only one of the two, and so tries first the one that it is most like.
local function prefers(u, v, w)
  if not corrected.any_apart() then return v.cluster ~= w.cluster and merge.outranks(v, w) end
  local to_v = merge.contest(v, nodes.evidence_of(u.edges[v.id]))
  local to_w = merge.contest(w, nodes.evidence_of(u.edges[w.id]))
  return to_v > to_w or to_v == to_w and merge.outranks(v, w)
end

-- Joins one more cluster at a time.
function tasks.hold(id)
  local u, best, choices = nodes.get(id), nil, 0
  if not u then return end
  store.spend(nodes.degree(u) / 3)
  for other, edge in pairs(u.edges) do
    local v = state_of(edge) == LOOSE and nodes.get(other)
    if v and may_hold(u, v) then
      if u.cluster == v.cluster then
        hold_edge(u, v)
      else
        choices = choices + 1
        if not best or prefers(u, v, best) then best = v end
      end
    end
  end
  if not best then return end
  if merge.kept_apart(u, best) then
    nodes.set_state(u, best, nodes.REFUSED)
    clusters.refresh(u)
    clusters.refresh(best)
  else
    hold_edge(u, best)
    merge.unite(u, best)
  end
  if choices > 1 then work.later(work.HOLD, 'hold', id) end
end

work.define(tasks)

return dbscan
