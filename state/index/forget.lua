-- Removes sketches, but not one that has been stored again since it was read.
-- Keys: sketches.  Arguments: pairs of a ref and the time that it was stored.  Reply: none.

for i = 1, #ARGV, 2 do
  local sketch = redis.call('HGET', P .. 'sketches', ARGV[i])
  if sketch and select(2, cmsgpack.unpack_one(sketch, 1)) == tonumber(ARGV[i + 1]) then
    redis.call('HDEL', P .. 'sketches', ARGV[i])
  end
end
