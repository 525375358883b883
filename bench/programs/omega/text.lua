-- Builds a line of words, splits it, changes each word, joins them and hashes the bytes.
local function hash(s)
  local h = 0
  for i = 1, #s do h = (h * 31 + s:byte(i)) % 1000003 end
  return h
end

local total = 0
for round = 0, 1999 do
  local parts, kept = {}, {}
  for i = 0, 499 do parts[i + 1] = (i * round) .. " w" end
  for word in table.concat(parts):gmatch("[^ ]+") do
    word = word:upper():reverse()
    if word:sub(1, 1) ~= "1" then kept[#kept + 1] = word end
  end
  total = total + hash(table.concat(kept, ","))
end
print(total)
