-- The longest Collatz chain, with all state in globals.
longest, start, steps, n = 0, 0, 0, 0
for first = 1, 499999 do
  n, steps = first, 0
  while n > 1 do
    if n % 2 ~= 0 then n = n * 3 + 1 else n = n / 2 end
    steps = steps + 1
  end
  if steps > longest then start, longest = first, steps end
end
print(start)
print(longest)
