-- Takes or renews a lease.
-- Keys: lease:<job>, meta.  Arguments: job, the token held so far or 0, milliseconds.
-- Reply: the token now held, or nil while another worker holds the lease.

local key = P .. 'lease:' .. ARGV[1]
local token = redis.call('GET', key)
if token and token ~= ARGV[2] then return false end
token = token or next_number('token')
redis.call('SET', key, token, 'PX', ARGV[3])
return token
