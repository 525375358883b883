-- Counts the ways to place n queens, with the attacked squares as bit masks.
local bit = require("bit")
local n = 13
local board = bit.lshift(1, n) - 1

local function place(columns, left, right)
  if columns == board then return 1 end
  local count, free = 0, bit.band(bit.bnot(bit.bor(columns, left, right)), board)
  while free ~= 0 do
    local square = bit.band(free, -free)
    free = bit.bxor(free, square)
    count = count + place(bit.bor(columns, square),
                          bit.band(bit.lshift(bit.bor(left, square), 1), board),
                          bit.rshift(bit.bor(right, square), 1))
  end
  return count
end

print(place(0, 0, 0))
