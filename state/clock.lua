-- Shared: numbers that only grow, even when Redis restarts from an older state.

local function digits(number) return string.format('%.0f', number) end

-- The greater of `last` + 1 and the time in microseconds.
local function after(last)
  local now = redis.call('TIME')
  return math.max((tonumber(last) or 0) + 1, now[1] * 1000000 + now[2])
end

-- Moves a field of the namespace's `meta` on in that way, and gives its digits.
local function next_number(field)
  local number = digits(after(redis.call('HGET', P .. 'meta', field)))
  redis.call('HSET', P .. 'meta', field, number)
  return number
end
