-- Shared: one command over many values. Lua's `unpack` fails near 8,000 of them.

local CHUNK = 2000

local function write_many(command, key, values)
  for first = 1, #values, CHUNK do
    redis.call(command, key, unpack(values, first, math.min(first + CHUNK - 1, #values)))
  end
end

local function read_many(command, key, fields)
  if #fields == 0 then return {} end
  local found = redis.call(command, key, unpack(fields, 1, math.min(CHUNK, #fields)))
  for first = CHUNK + 1, #fields, CHUNK do
    for i, value in ipairs(redis.call(command, key, unpack(fields, first, math.min(first + CHUNK - 1, #fields)))) do
      found[first + i - 1] = value
    end
  end
  return found
end
