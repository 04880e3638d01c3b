# A cluster of bars for each row: paler if published or projected. A logarithmic axis has no zero
# for bars to stand on, so there they are dots.
set xlabel x_label offset 0, 0.6
set ylabel y_label
set xrange [-0.6:|names| - 0.4]
if (log_y) {
  set logscale y
  do for [i = 2:|names|] {
    set arrow from i - 1.5, graph 0 to i - 1.5, graph 1 nohead back linecolor rgb '#dddddd'
  }
} else {
  set yrange [0:*]
}
if (|names| > 4) { set xtics rotate by (|names| > 14 ? 60 : 30) right }
width = 0.8 / |titles|
centre(i) = $1 - 0.4 + (i - 0.5) * width
mark = log_y \
  ? "using (centre(i)):(figure(i)) with points pointtype shape(i) - (dashes[i] > 1) pointsize 0.9" \
  : "using (centre(i)):(figure(i)):(0.9 * width) with boxes fillstyle solid (dashes[i] > 1 ? 0.4 : 0.9)"
do for [pdf = 0:1] {
  eval output(pdf, 8.4, height + (|names| > 14 ? 1.5 : 0.4))
  plot for [i = 1:|titles|] $data @mark linecolor rgb colour(i) title titles[i], \
       for [i = 1:|titles|] $data using (centre(i)):(low(i)):(0):(high(i) - low(i)) with vectors \
         nohead linecolor rgb '#333333' notitle, \
       $data using 1:(log_y ? NaN : 0):xtic(names[int($0) + 1]) with points pointtype -1 notitle
}
