-- One change and all the work that follows from it, which may take several runs of the script.
-- Keys: meta, outbox.
-- Gives: clock, resumed, corrections_made, terms, begin, next_sequence, announce, moved, event, save.

local store = require('store')

local last_clock, last_sequence, stored, publishing, corrections_made =
  unpack(store.read_many('meta', {'clock', 'sequence', 'job', 'publish', 'corrections'}))
local sequence, news = tonumber(last_sequence) or 0, {moved = {}, events = {}}
local terms = stored and cmsgpack.unpack(stored) or {}

local job = {clock = after(last_clock), resumed = stored and true, corrections_made = tonumber(corrections_made) or 0}

-- What holds for the whole job. Only `begin` writes it.
job.terms = terms

function job.begin(change, layout)
  terms.now, terms.silent, terms.density = change.now, change.silent, layout.settings.min_pts
  terms.base = sequence -- The last one that was taken before this job.
  terms.folds_sources = (layout.made_in or 1) > 1 -- Format 1 counted each spelling, and its counts must stay true.
end

-- Takes `count` sequence numbers, and gives the first.
function job.next_sequence(count)
  sequence = sequence + count
  return sequence - count + 1
end

function job.announce(kind, payload)
  if publishing and not terms.silent then store.call('XADD', 'outbox', '*', kind, payload) end
end

function job.moved(id) news.moved[#news.moved + 1] = id end

function job.event(event) news.events[#news.events + 1] = event end

function job.save(finished)
  if publishing and #news.moved + #news.events > 0 then job.announce('news', cmsgpack.pack(news)) end
  store.call('HSET', 'meta', 'clock', digits(job.clock), 'sequence', digits(sequence))
  if not finished then
    store.call('HSET', 'meta', 'job', cmsgpack.pack(terms))
  elseif stored then
    store.call('HDEL', 'meta', 'job')
  end
end

return job
