-- Reads what is stored about some articles, most of which are new.
-- Keys: meta, articles, corrections, deletion-offsets.  Arguments: article ids.
-- Reply: {how many corrections have been made, {{id, record}...}, {{id, when an editor deleted it, offsets}...}}.

local made, records, deletions = redis.call('HGET', P .. 'meta', 'corrections'), {}, {}
for i, record in ipairs(read_many('HMGET', P .. 'articles', ARGV)) do
  if record then records[#records + 1] = {ARGV[i], record} end
end
for i, at in ipairs(made and read_many('HMGET', P .. 'corrections', ARGV) or {}) do
  if at then deletions[#deletions + 1] = {ARGV[i], at, redis.call('HGET', P .. 'deletion-offsets', ARGV[i])} end
end
return {made, records, deletions}
