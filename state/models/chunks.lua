-- Shared: the keys of the models.
--   models:state   hash: the fields of ModelStatus
--   models:chunks  hash: chunk name -> bytes of a snapshot or of a sample page
--   models:drafts  set: chunks that are stored but not yet published
--   models:sample  list, oldest first: "<arrival> <articles> <chunk>"

local STATE, CHUNKS = P .. 'models:state', P .. 'models:chunks'
local DRAFTS, SAMPLE = P .. 'models:drafts', P .. 'models:sample'

local function holds_lease(token) return redis.call('GET', P .. 'lease:models') == token end

local function drop_snapshot(snapshot)
  for chunk in string.gmatch(redis.call('HGET', STATE, snapshot) or '', '%S+') do redis.call('HDEL', CHUNKS, chunk) end
  redis.call('HDEL', STATE, snapshot)
end

-- A sample entry's arrival, articles and chunk.
local function page_of(entry)
  local arrived, articles, chunk = string.match(entry, '(%S+) (%S+) (%S+)')
  return tonumber(arrived), tonumber(articles), chunk
end

-- Drops the oldest pages while `unwanted(arrival, articles)`, at most `limit`. Returns pages and articles dropped.
local function drop_pages(limit, unwanted)
  local pages, dropped = 0, 0
  while pages < limit do
    local oldest = redis.call('LINDEX', SAMPLE, 0)
    if not oldest then break end
    local arrived, articles, chunk = page_of(oldest)
    if not unwanted(arrived, articles) then break end
    redis.call('LPOP', SAMPLE)
    redis.call('HDEL', CHUNKS, chunk)
    redis.call('HINCRBY', STATE, 'sampled', -articles)
    pages, dropped = pages + 1, dropped + articles
  end
  return pages, dropped
end
