-- Removes published entries.
-- Keys: outbox.  Arguments: entry ids.  Reply: how many entries are left.

redis.call('XACK', P .. 'outbox', 'publishers', unpack(ARGV))
redis.call('XDEL', P .. 'outbox', unpack(ARGV))
return redis.call('XLEN', P .. 'outbox')
