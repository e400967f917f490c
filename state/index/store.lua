-- Stores sketches, and lists them for expiry.
-- Keys: sketches, arrivals, marks:sketches.  Arguments: spans, time, the refs joined, then each sketch.
-- Reply: 1, or nil if the shard has rolled back.

if not advance('marks:sketches', ARGV[1]) then return false end
local refs, fields = ARGV[3], {}
for i = 1, #ARGV - 3 do
  fields[2 * i - 1], fields[2 * i] = string.sub(refs, 8 * i - 7, 8 * i), ARGV[3 + i]
end
if refs ~= '' then redis.call('ZADD', P .. 'arrivals', ARGV[2], refs) end
write_many('HSET', P .. 'sketches', fields)
return 1
