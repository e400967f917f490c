-- Reads what is stored about some articles, most of which are new.
-- Keys: meta, articles, corrections, deletion-offsets.  Arguments: article ids, as one MessagePack array.
-- Reply: {how many corrections have been made, {{id, record}...}, {{id, when an editor deleted it, offsets}...}}.

local ids = cmsgpack.unpack(ARGV[1])
local made, records, deletions = redis.call('HGET', P .. 'meta', 'corrections'), {}, {}
for i, record in ipairs(read_many('HMGET', P .. 'articles', ids)) do
  if record then records[#records + 1] = {ids[i], record} end
end
for i, at in ipairs(made and read_many('HMGET', P .. 'corrections', ids) or {}) do
  if at then deletions[#deletions + 1] = {ids[i], at, redis.call('HGET', P .. 'deletion-offsets', ids[i])} end
end
return {made, records, deletions}
