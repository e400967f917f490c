-- Reads articles and their clusters at one moment.
-- Keys: meta, articles, cluster, clusters.  Arguments: article ids.
-- Reply: {the clock, the records, their clusters' summaries}. The last two are MessagePack arrays, with nil for what
--   is not there: one long reply is much cheaper to send and to decode than thousands of short ones.

local NIL, ARRAY = '\192', '\221'

local function packed(values)
  for i = 1, #values do values[i] = values[i] or NIL end
  return ARRAY .. struct.pack('>I4', #values) .. table.concat(values)
end

local cluster_ids = read_many('HMGET', P .. 'cluster', ARGV)
for i = 1, #ARGV do cluster_ids[i] = cluster_ids[i] or '' end
return {
  redis.call('HGET', P .. 'meta', 'clock') or '0',
  packed(read_many('HMGET', P .. 'articles', ARGV)),
  packed(read_many('HMGET', P .. 'clusters', cluster_ids)),
}
