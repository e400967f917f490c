-- Graph work as a queue of small tasks, so that no script runs long. What one script leaves is stored,
-- and any worker resumes it. No change is committed until the work of the one before is done.
-- Keys: work:<phase> (lists of a task's name and arguments, both of which are therefore part of the format).
-- Gives: the phases, AT_ONCE, define, later, run.

local job = require('job')
local store = require('store')

-- The earliest phase that has a task goes first.
local work = {RELABEL = 1, EDIT = 2, REVIEW = 3, SPLIT = 4, HOLD = 5, ADD = 6, STORIES = 7, UPHOLD = 8}
work.AT_ONCE = 100 -- Articles that one task rewrites.

local tasks, queues = {}, {}
for phase = work.RELABEL, work.UPHOLD do
  queues[phase] = {first = 1, last = 0, stored = job.resumed and store.call('LLEN', 'work:' .. phase) or 0}
end

function work.define(named)
  for name, task in pairs(named) do tasks[name] = task end
end

-- Only its last argument may be nil, or those after it would not be stored.
function work.later(phase, ...)
  local queue = queues[phase]
  queue.last = queue.last + 1
  queue[queue.last] = {...}
end

local function next_task()
  for phase = 1, #queues do
    local queue = queues[phase]
    if queue.stored > 0 then
      queue.stored = queue.stored - 1
      return cmsgpack.unpack(store.call('LPOP', 'work:' .. phase))
    elseif queue.first <= queue.last then
      queue.first = queue.first + 1
      return queue[queue.first - 1]
    end
  end
end

-- Runs tasks until none is left (true) or the budget is spent (false).
function work.run()
  repeat
    local task = next_task()
    if not task then return true end
    store.spend(1)
    tasks[task[1]](unpack(task, 2))
  until store.exhausted()
  for phase, queue in ipairs(queues) do
    local left = {}
    for i = queue.first, queue.last do left[#left + 1] = cmsgpack.pack(queue[i]) end
    store.write_many('RPUSH', 'work:' .. phase, left)
  end
  return false
end

return work
