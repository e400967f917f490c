-- One change and all the work that follows from it, which may take several runs of the script.
-- Keys: meta, outbox.
-- Gives: clock, resumed, corrections_made; begin, then now, density, silent, folds_sources and began_at;
--   next_sequence; announce, moved, event; save.

local store = require('store')

local last_clock, last_sequence, stored, publishing, corrections_made =
  unpack(store.read_many('meta', {'clock', 'sequence', 'job', 'publish', 'corrections'}))
local sequence, terms = tonumber(last_sequence) or 0, stored and cmsgpack.unpack(stored)
local news = {moved = {}, events = {}}

local job = {clock = after(last_clock), resumed = stored and true, corrections_made = tonumber(corrections_made) or 0}

function job.begin(change, layout)
  terms = {density = layout.settings.min_pts, now = change.now, silent = change.silent, base = sequence}
  terms.folds_sources = (layout.made_in or 1) > 1 -- Format 1 counted each spelling, and its counts must stay true.
end

function job.now() return terms.now end
function job.density() return terms.density end
function job.silent() return terms.silent end
function job.folds_sources() return terms.folds_sources end
function job.began_at() return terms.base end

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
