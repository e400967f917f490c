-- Reads articles and their clusters at one moment.
-- Keys: meta, articles, clusters.  Arguments: article ids, as one MessagePack array.
-- Reply: {the clock, the records, the summary for each record that stores a cluster's id}. The last two are MessagePack
--   arrays, with nil for what is not there: one long reply is much cheaper to send and to decode than many short ones.

local NIL, ARRAY = '\192', '\221'
local byte, NIL_BYTE = string.byte, NIL:byte()

local function packed(values)
  for i = 1, #values do values[i] = values[i] or NIL end
  return ARRAY .. struct.pack('>I4', #values) .. table.concat(values)
end

local records, cluster_ids = read_many('HMGET', P .. 'articles', cmsgpack.unpack(ARGV[1])), {}
for i = 1, #records do
  if records[i] and byte(records[i], 2) ~= NIL_BYTE then
    cluster_ids[#cluster_ids + 1] = select(2, cmsgpack.unpack_one(records[i], 1))
  end
end
return {
  redis.call('HGET', P .. 'meta', 'clock') or '0',
  packed(records),
  packed(read_many('HMGET', P .. 'clusters', cluster_ids)),
}
