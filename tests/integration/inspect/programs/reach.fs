\ A word that reads its return address, and so stays interpreted.
: leap  r@ drop ;
: run  5000 0 do leap loop ;
run
