-- What a change does to the graph: links come, are cut or are tried again, and articles go.
-- Keys: waiting (by ref: links whose far end is not committed yet).
-- Gives: wake, remove. Tasks: add, wake, drop, refile, cut, retry.

local clusters = require('clusters')
local dbscan = require('dbscan')
local job = require('job')
local merge = require('merge')
local nodes = require('nodes')
local records = require('records')
local split = require('split')
local store = require('store')
local work = require('work')

local ENOUGH = 4 -- Edges from one article into one cluster. More would add cost and change nothing.
local CROWDED = 32 -- A node with this many edges takes only those that a neighbour needs.
local COPY, ABRIDGES, degree, is_core, later = nodes.COPY, nodes.ABRIDGES, nodes.degree, nodes.is_core, work.later

local links, tasks = {}, {}

local function wanted(u, v, kind, made)
  local density = job.terms.density
  local enough = density > ENOUGH and density or ENOUGH
  if kind == ABRIDGES and u.copies > 0 and degree(v) >= CROWDED then return false end -- It could not be its anchor.
  if kind ~= COPY then return made < enough and degree(kind == ABRIDGES and u or v) < CROWDED end
  if made < density - 1 or not is_core(v) then return true end
  return made < enough and degree(v) < math.max(CROWDED, 2 * enough)
end

local function goes_first(a, b)
  if a.contest ~= b.contest then return a.contest > b.contest end
  return a.degree < b.degree or a.degree == b.degree and a.node.sequence < b.node.sequence
end

-- Those of the links (see Link in commit.py) that can be made now. The rest wait for their far ends.
local function ready_links(u, ref, offered)
  local ready = {}
  for _, link in ipairs(offered) do
    local other, other_ref, kind, evidence = unpack(link)
    local far = records.get(other)
    if not far or far.ref ~= other_ref then
      store.set_entry('waiting', other_ref, u.id, {u.id, ref, nodes.REVERSE[kind], evidence})
      u.waits[other_ref] = true
      nodes.touch(u)
    elseif not u.edges[other] then
      local v = nodes.of(far)
      ready[#ready + 1] = {
        node = v, role = far.role, kind = kind, evidence = evidence,
        degree = degree(v), contest = merge.contest(v, evidence),
      }
    end
  end
  if #ready > 1 then table.sort(ready, goes_first) end
  return ready
end

function tasks.add(id, ref, offered)
  local record = records.get(id)
  if not record or record.ref ~= ref then return end
  local u, made, unsettled = nodes.of(record), {}, {}
  local nothing_to_review = degree(u) == 0 and not u.rank
  for _, link in ipairs(ready_links(u, ref, offered)) do
    local v = link.node
    local group, before = link.kind .. v.cluster, dbscan.standing(v)
    if wanted(u, v, link.kind, made[group] or 0) then
      if link.kind ~= COPY or is_core(v) then made[group] = (made[group] or 0) + 1 end
      nodes.link(u, v, link.kind, link.evidence)
      if dbscan.standing(v) ~= before then
        later(work.REVIEW, 'review', v.id)
        unsettled[#unsettled + 1] = v.id
      elseif link.role ~= 'core' then
        later(work.REVIEW, 'refresh', v.id)
      end
    end
  end
  if nothing_to_review then clusters.refresh(u) else later(work.REVIEW, 'review', id) end
  -- The newcomer goes first, so that it cannot tip the balance between two clusters that it joins.
  later(work.HOLD, 'hold', id)
  for _, other in ipairs(unsettled) do later(work.HOLD, 'hold', other) end
end

-- These texts have been committed, and links may be waiting for them.
function links.wake(ids, refs)
  if #ids == 0 or store.call('EXISTS', 'waiting') == 0 then return end
  for i, waiting in ipairs(store.read_many('waiting', refs)) do
    if waiting then later(work.ADD, 'wake', ids[i], refs[i]) end
  end
end

function tasks.wake(id, ref)
  local offered = {}
  for other, link in pairs(store.entries('waiting', ref) or {}) do
    local node = nodes.get(other)
    node.waits[ref] = nil
    nodes.touch(node)
    offered[#offered + 1] = link
  end
  store.call('HDEL', 'waiting', ref)
  tasks.add(id, ref, offered)
end

-- Removes the link between two articles that both stay.
function links.remove(u, v)
  dbscan.let_go(u, v, nodes.LOOSE)
  nodes.unlink(u, v)
end

function tasks.drop(id)
  local u, left = nodes.get(id), work.AT_ONCE
  if not u then return end
  for other, edge in pairs(u.edges) do
    if left == 0 then return later(work.RELABEL, 'drop', id) end
    left = left - 1
    local v = nodes.get(other)
    local before = dbscan.standing(v)
    nodes.unlink(u, v)
    if nodes.state_of(edge) == nodes.HELD then split.suspect(v, id) end
    local unsettled = v.anchor == id or dbscan.standing(v) ~= before
    if unsettled then dbscan.reconsider(v) else later(work.REVIEW, 'refresh', other) end
    if v.anchor == id then v.anchor = nil end
  end
  for ref in pairs(u.waits) do store.set_entry('waiting', ref, id, nil) end
  clusters.leave(u)
  split.forget(u)
  nodes.remove(u)
end

-- The article's date or source changed.
function tasks.refile(id)
  if nodes.get(id) then clusters.refile(nodes.get(id)) end
end

function tasks.cut(id, other)
  local u = nodes.get(id)
  if u and u.edges[other] then dbscan.let_go(u, nodes.get(other), nodes.REFUSED) end
end

-- A separation was undone: the edges refused for it get another try.
function tasks.retry(id)
  local u = nodes.get(id)
  for other, edge in pairs(u and u.edges or {}) do
    if nodes.state_of(edge) == nodes.REFUSED then
      nodes.set_state(u, nodes.get(other), nodes.LOOSE)
      dbscan.reconsider(u)
      dbscan.reconsider(nodes.get(other))
    end
  end
end

work.define(tasks)

return links
