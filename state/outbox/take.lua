-- Hands out entries to publish: abandoned ones first, then new ones. Any worker may take any entry.
-- Keys: outbox, meta.  Arguments: milliseconds after which an entry is abandoned, how many.
-- Reply: {this turn's number, the entries}; {} if there are none;
--   or nil while graph work is unfinished and results could be half made.

if redis.call('HEXISTS', P .. 'meta', 'job') == 1 then return false end
local key = P .. 'outbox'
if redis.call('XLEN', key) == 0 then return {} end
redis.pcall('XGROUP', 'CREATE', key, 'publishers', 0)
local entries = redis.call('XAUTOCLAIM', key, 'publishers', 'any', ARGV[1], 0, 'COUNT', ARGV[2])[2]
if #entries == 0 then
  local fresh = redis.call('XREADGROUP', 'GROUP', 'publishers', 'any', 'COUNT', ARGV[2], 'STREAMS', key, '>')
  if not fresh then return {} end
  entries = fresh[1][2]
end
return {next_number('taken'), entries}
