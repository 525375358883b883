-- Sums the digits of large factorials, kept in limbs of seven digits.
local floor = math.floor

local function factorial(n)
  local limbs = { 1 }
  for k = 1, n do
    local carry = 0
    for i = 1, #limbs do
      local product = limbs[i] * k + carry
      carry = floor(product / 1e7)
      limbs[i] = product - carry * 1e7
    end
    if carry > 0 then limbs[#limbs + 1] = carry end
  end
  return limbs
end

local total = 0
for n = 2000, 2059 do
  for _, limb in ipairs(factorial(n)) do
    while limb > 0 do total, limb = total + limb % 10, floor(limb / 10) end
  end
end
print(total)
