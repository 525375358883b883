#!/bin/bash
# Runs programs that are large in one way, at one size and at ten times that, and prints the user
# time and peak memory of each run. Both should grow no faster than the size. It needs GNU time.
#
#   bench/growth.sh [HOTGLASS]
set -eu

hotglass=${1:-build/hotglass}
directory=$(mktemp -d)
trap 'rm -r "$directory"' EXIT

# The program is BEFORE, then EACH and then CLOSE as often as the size says, then AFTER. In them @
# counts from 1, ~ is one less, and in AFTER @ is the size.
generate() { # SIZE BEFORE EACH CLOSE AFTER
  awk -v size="$1" -v before="$2" -v each="$3" -v closing="$4" -v after="$5" '
    # In mawk, gsub() takes time in proportion to the number of distinct replacements so far.
    function replace_all(text, marker, value,   parts, part_count, result, i) {
      part_count = split(text, parts, marker)
      result = parts[1]
      for (i = 2; i <= part_count; i++) result = result value parts[i]
      return result
    }
    function numbered(text, n) { return replace_all(replace_all(text, "@", n), "~", n - 1) }
    BEGIN {
      print before
      for (i = 1; each != "" && i <= size; i++) print numbered(each, i)
      for (i = 1; closing != "" && i <= size; i++) print closing
      print numbered(after, size)
    }'
}

measure() { # LANGUAGE SHAPE SIZE BEFORE EACH CLOSE AFTER
  local mode size arguments modes=(auto eager)
  if [[ $1 == bf ]]; then modes+=(build); fi
  for mode in "${modes[@]}"; do
    arguments=(run "--jit=$mode")
    if [[ $mode == build ]]; then arguments=(build -o "$directory/executable"); fi
    printf '%-8s %-18s %-6s' "$1" "$2" $mode
    for size in "$3" $((10 * $3)); do
      generate "$size" "${@:4}" >"$directory/program"
      command time -o "$directory/cost" -f '%U %M' \
        "$hotglass" "${arguments[@]}" --lang "$1" "$directory/program" </dev/null >/dev/null
      awk -v size="$size" '{ printf " %8d: %5.2f s %4d MB", size, $1, $2 / 1024 }' "$directory/cost"
    done
    echo
  done
}

measure forth 'huge definition' 10000 'variable v : f' 'dup @ + 3 and if 2 + else 1 v +! then' '' \
  '; : go 0 30 0 do f loop . ; go'
measure forth 'many definitions' 10000 0 ': w@ @ + ; w@' '' .
measure forth 'call chain' 10000 ': w0 1+ ;' ': w@ w~ 1+ ;' '' '0 w@ .'
measure forth 'call tree' 100 ': w0 1+ ;' ': w@ dup 1 and if w~ else w~ then ;' '' \
  ': go 0 8000 0 do w@ loop . ; go'
measure forth 'deep nest' 40 ': f' '1 0 do 1+' 'loop' '; : go 0 20000 0 do f loop . ; go'
measure omega 'huge definition' 10000 '[' 'dup @ + 3 mod [1 +] [2 +] if' '' '] :f 0 30 [f] times .'
measure omega 'many definitions' 10000 0 '[@ +] :w@ w@ w@ w@' '' .
measure omega 'call chain' 10000 '[1 +] :w0' '[w~ 1 +] :w@' '' '0 3 [w@] times .'
measure omega 'call tree' 100 '[1 +] :w0' '[dup 2 mod [w~] [w~] if] :w@' '' '0 8000 [w@] times .'
measure omega 'deep nest' 400 '0 2000 [' '1 [ 1 +' '] times' '] times .'
measure omega 'deep while nest' 400 '0 2000 [' '0 { n } [ n 1 < ] [ 1 ->n 1 +' '] while' '] times .'
measure omega 'queue' 100000 '' '' '' '0 @ range @ [ rest 5 append ] times len .'
measure omega 'prepending' 100000 '' '' '' '[ ] 0 @ [ 1 list swap cat ] for len .'
measure omega 'sliding window' 100000 '' '' '' '"" @ [ "a" cat ] times @ [ 1 -1 slice "b" cat ] times'
measure bf 'many loops' 10000 '' '+++[>++[>+<-.]<-]>' '' ''
measure bf 'huge loop' 10000 '-[>' '+>+[>,<-]<[>+<[-]]>' '<' '<-]'
measure bf 'many scans' 2000 ',[' '[>]<[<]>' '' ',]'
measure bf 'deep nest' 2000 '-[>+' '[>+' ',<-]' '<-]'
measure formula 'long sum' 10000 'x = 2;' 'sin(x * @) +' '' x
measure formula 'deep nest' 900 'x = 2; x' '* (cos(x + @)' ')' ''
