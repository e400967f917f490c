-- Graph work as a queue of small tasks, so that no script runs long. What one script leaves is stored,
-- and any worker resumes it. No batch is linked until the work of the one before is done.
-- Keys: work:<phase> (lists of tasks), meta.

-- The earliest phase that has a task goes first.
local RELABEL, EDIT, REVIEW, SPLIT, HOLD, ADD = 1, 2, 3, 4, 5, 6
local BUDGET = 9000 -- Units of about one Redis call: some 15 ms.

local meta = redis.call('HMGET', P .. 'meta', 'clock', 'sequence', 'job', 'publish', 'corrections')
local clock, sequence = after(meta[1]), tonumber(meta[2]) or 0
local job = meta[3] and cmsgpack.unpack(meta[3]) -- {density, now, silent, base: the sequence it began at}
local tasks, queues, spent = {}, {}, 0
local news = {moved = {}, events = {}}

for phase = RELABEL, ADD do
  queues[phase] = {first = 1, last = 0, stored = job and redis.call('LLEN', P .. 'work:' .. phase) or 0}
end

local function call(command, key, ...)
  spent = spent + 1
  return redis.call(command, P .. key, ...)
end

local function later(phase, ...)
  local queue = queues[phase]
  queue.last = queue.last + 1
  queue[queue.last] = {...}
end

local function next_task()
  for phase, queue in ipairs(queues) do
    if queue.stored > 0 then
      queue.stored = queue.stored - 1
      return cmsgpack.unpack(call('LPOP', 'work:' .. phase))
    elseif queue.first <= queue.last then
      queue.first = queue.first + 1
      return queue[queue.first - 1]
    end
  end
end

-- Runs tasks until none is left (true) or the budget is spent (false).
local function work()
  while spent < BUDGET do
    local task = next_task()
    if not task then return true end
    spent = spent + 1
    tasks[task[1]](unpack(task, 2))
  end
  for phase, queue in ipairs(queues) do
    local left = {}
    for i = queue.first, queue.last do left[#left + 1] = cmsgpack.pack(queue[i]) end
    write_many('RPUSH', P .. 'work:' .. phase, left)
  end
  return false
end

local function announce(kind, payload)
  if meta[4] and not job.silent then call('XADD', 'outbox', '*', kind, payload) end
end
