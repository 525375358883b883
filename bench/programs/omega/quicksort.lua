-- Sorts pseudo-random numbers by filtering around a pivot.
local function quicksort(xs)
  if #xs < 2 then return xs end
  local pivot, low, high = xs[1], {}, {}
  for i = 2, #xs do if xs[i] < pivot then low[#low + 1] = xs[i] end end
  for i = 2, #xs do if xs[i] >= pivot then high[#high + 1] = xs[i] end end
  local sorted = quicksort(low)
  high = quicksort(high)
  sorted[#sorted + 1] = pivot
  for i = 1, #high do sorted[#sorted + 1] = high[i] end
  return sorted
end

local seed, total = 1, 0
for _ = 1, 40 do
  local xs = {}
  for i = 1, 10000 do
    seed = seed * 48271 % 2147483647
    xs[i] = seed % 1000000
  end
  total = total + quicksort(xs)[5001]
end
print(total)
