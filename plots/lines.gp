# A line for each column: dashed if published, dotted if projected.
set xlabel x_label offset 0, 0.6
set ylabel y_label
if (log_y) { set logscale y } else { set yrange [0:*] }
if (log_x) {
  stats [*:*][*:*] $data using 1 nooutput
  set logscale x
  set xrange [STATS_min / 1.15:STATS_max * 1.15]
} else {
  set xrange [-0.4:|names| - 0.6]
}
if (!log_x && |names| > 6) { set xtics rotate by (|names| > 14 ? 60 : 30) right }
do for [pdf = 0:1] {
  eval output(pdf, 8.4, height + (|names| > 14 ? 1.5 : 0.4))
  plot for [i = 1:|titles|] $data using 1:(figure(i)):xtic(names[int($0) + 1]) with linespoints \
         linewidth 1.6 dashtype dashes[i] linecolor rgb colour(i) \
         pointtype shape(i) - (dashes[i] > 1) pointsize 0.6 title titles[i], \
       for [i = 1:|titles|] $data using 1:(low(i)):(0):(high(i) - low(i)) with vectors \
         nohead linecolor rgb colour(i) notitle
}
