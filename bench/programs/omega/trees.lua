-- Builds binary trees out of pairs and counts their nodes.
local function grow(d)
  if d ~= 0 then return { grow(d - 1), grow(d - 1) } end
  return {}
end

local function count(t)
  if t[1] then return count(t[1]) + count(t[2]) + 1 end
  return 1
end

local kept, total = grow(16), 0
for _ = 1, 100 do total = total + count(grow(14)) end
print(total)
print(count(kept))
