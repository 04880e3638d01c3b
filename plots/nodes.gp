# A panel for each map: its nodes' weights over the rows that trained it.
set size ratio -1
set grid noytics
set key below maxcols 2
down = (|titles| + 2) / 3
across = (|titles| + down - 1) / down
do for [pdf = 0:1] {
  eval output(pdf, 4.4 * across, 4.2 * down)
  set multiplot layout down, across
  do for [i = 1:|titles|] {
    set title titles[i]
    plot $data index 2 * i - 2 with points pointtype 6 pointsize 0.7 linecolor rgb colour(2) title 'rows', \
         $data index 2 * i - 1 with points pointtype 7 pointsize 0.3 linecolor rgb '#222222' title 'nodes'
  }
  unset multiplot
}
