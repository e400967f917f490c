-- Makes one cluster of two, by relabelling the smaller.
-- Gives: outranks, contest, kept_apart, unite. Task: absorb.

local clusters = require('clusters')
local corrected = require('corrected')
local job = require('job')
local nodes = require('nodes')
local records = require('records')
local redirects = require('redirects')
local work = require('work')

local merge = {}

-- Whether u's cluster keeps its id when it meets v's: the larger does, or else the older.
function merge.outranks(u, v)
  local ours, theirs = clusters.size_around(u), clusters.size_around(v)
  return ours > theirs or ours == theirs and records.birth(u.cluster) < records.birth(v.cluster)
end

-- Those of a node's cluster that an editor has separated from anything.
local function separated_around(node)
  if node.rank then return clusters.get(node.cluster).apart end
  return {[node.id] = corrected.apart_from(node.id)}
end

-- The strength of a link to `node` if its cluster has a separated article, and otherwise 0.
function merge.contest(node, evidence)
  return corrected.any_apart() and next(separated_around(node)) and nodes.strength(evidence) or 0
end

function merge.kept_apart(u, v)
  if not corrected.any_apart() then return false end
  local theirs = separated_around(v)
  for id in pairs(separated_around(u)) do
    for other in pairs(corrected.apart_from(id) or {}) do
      if theirs[other] then return true end
    end
  end
  return false
end

local function absorb(from, into, story)
  -- Never leave one behind: it would count as alone, and no longer be listed.
  local size = clusters.get(from).size
  local count = size <= work.AT_ONCE + 1 and size or work.AT_ONCE
  for _, id in ipairs((clusters.members(from, count))) do clusters.move(nodes.get(id), into, story) end
  if count < size then work.later(work.RELABEL, 'absorb', from, into, story) end
end

function merge.unite(u, v)
  local pair = {u.id, v.id}
  if not merge.outranks(u, v) then u, v = v, u end
  if not u.rank then
    records.set_cluster(records.get(u.id), u.cluster)
    clusters.enter(u)
    clusters.get(u.cluster).shown = u.id
  end
  -- Nobody has seen an id that was born in this job, so nobody needs telling that it is gone.
  if records.birth(v.cluster) <= job.terms.base then
    redirects.add(v.cluster, u.cluster)
    job.event({event = 'merged', cluster_id = u.cluster, others = {v.cluster}, pair = pair})
  end
  local story = records.get(u.id).story
  if v.rank then absorb(v.cluster, u.cluster, story) else clusters.move(v, u.cluster, story) end
end

work.define({absorb = absorb})

return merge
