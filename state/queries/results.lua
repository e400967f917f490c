-- Reads articles and their clusters at one moment.
-- Keys: meta, articles, cluster, clusters.  Arguments: article ids.
-- Reply: {the clock, each record, each cluster's summary}, with nil for what is not there.

local cluster_ids = read_many('HMGET', P .. 'cluster', ARGV)
for i = 1, #ARGV do cluster_ids[i] = cluster_ids[i] or '' end
return {
  redis.call('HGET', P .. 'meta', 'clock') or '0',
  read_many('HMGET', P .. 'articles', ARGV),
  read_many('HMGET', P .. 'clusters', cluster_ids),
}
