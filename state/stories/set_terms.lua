-- Notes that stories were joined, and renames some.
-- Keys:      stories:terms, a hash of story id -> top terms; stories:touched, those ids by when an article last joined.
-- Arguments: the arrival time, then pairs of a story and its terms ('' to keep them).

for at = 2, #ARGV, 2 do
  redis.call('ZADD', P .. 'stories:touched', 'GT', ARGV[1], ARGV[at])
  if ARGV[at + 1] ~= '' then redis.call('HSET', P .. 'stories:terms', ARGV[at], ARGV[at + 1]) end
end
