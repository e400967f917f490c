-- Appends a worker's steps, if it has seen all others, and ends its turn. The turn only spares workers wasted
-- effort: this check is what keeps them from starting one story twice.
-- Arguments: the worker, the arrival time, the window's size. For each lane: the id of the last entry that the
--            worker has seen, the new entry's id, and its steps, traits and notes.
-- Reply:     1 if appended, else 0.

local worker, arrived_at, window = ARGV[1], ARGV[2], tonumber(ARGV[3])
if redis.call('GET', TURN) == worker then redis.call('DEL', TURN) end

for lane = 0, LANES - 1 do
  if last_id(lane) ~= ARGV[4 + 5 * lane] then return 0 end
end

for lane = 0, LANES - 1 do
  local follows, id, steps, traits, notes = unpack(ARGV, 4 + 5 * lane, 8 + 5 * lane)
  if steps ~= '' then
    redis.call('XADD', stream(lane), id, 'follows', follows, 'arrived_at', arrived_at, 'steps', steps,
      'traits', traits, 'notes', notes)
    redis.call('HSET', LOG, 'last' .. lane, id)
    close_before(lane, number(id) - window)
  end
end
return 1
