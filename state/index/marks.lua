-- Shared: a shard's record of how far each partition is indexed, by which its own rollback shows.

-- Advances the marks in `key` over `packed` spans, unless one of them is short of where its span starts.
local function advance(key, packed)
  local spans, marks = cmsgpack.unpack(packed), {}
  for i, span in ipairs(spans) do
    marks[i] = tonumber(redis.call('HGET', P .. key, span.partition)) or span.origin
    if marks[i] < span.start then return false end
  end
  for i, span in ipairs(spans) do
    if span.stop > marks[i] then redis.call('HSET', P .. key, span.partition, digits(span.stop)) end
  end
  return true
end
