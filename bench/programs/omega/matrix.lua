-- Multiplies matrices that are lists of rows, through functions that take functions.
local size = 80

local function tabulate(f)
  local rows = {}
  for i = 1, size do
    local row = {}
    for j = 1, size do row[j] = f(i, j) end
    rows[i] = row
  end
  return rows
end

local function sigma(term, r, c)
  local total = 0
  for k = 1, size do total = total + term(r, c, k) end
  return total
end

local function multiply(a, b)
  local function term(r, c, k) return a[r][k] * b[k][c] end
  return tabulate(function(r, c) return sigma(term, r, c) % 1009 end)
end

local m = tabulate(function(i, j) return (i - 1 + 3 * (j - 1)) % 7 end)
local power, total = m, 0
for _ = 1, 200 do power = multiply(power, m) end
for _, row in ipairs(power) do for _, x in ipairs(row) do total = total + x end end
print(total)
