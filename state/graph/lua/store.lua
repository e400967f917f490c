-- Redis calls on the namespace's own slot, and what they have cost so far.
-- Gives: call, read_many, write_many, entries, set_entry, spend, exhausted.

local BUDGET = 9000 -- Units of about one Redis call: some 15 ms.

local store, spent = {}, 0

function store.spend(units) spent = spent + units end

function store.exhausted() return spent >= BUDGET end

function store.call(command, key, ...)
  spent = spent + 1
  return redis.call(command, P .. key, ...)
end

function store.read_many(key, fields) return read_many('HMGET', P .. key, fields) end

function store.write_many(command, key, values) write_many(command, P .. key, values) end

-- The table that a hash field holds, or nil.
function store.entries(key, field)
  local packed = store.call('HGET', key, field)
  return packed and cmsgpack.unpack(packed) or nil
end

-- Sets or, with nil, removes one entry of such a table.
function store.set_entry(key, field, name, value)
  local entries = store.entries(key, field) or {}
  entries[name] = value
  if next(entries) then store.call('HSET', key, field, cmsgpack.pack(entries)) else store.call('HDEL', key, field) end
end

return store
