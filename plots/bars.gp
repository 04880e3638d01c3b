# A cluster of bars for each row: paler if published or projected.
set xlabel x_label offset 0, 0.6
set ylabel y_label
set xrange [-0.6:|names| - 0.4]
set yrange [0:*]
if (|names| > 4) { set xtics rotate by (|names| > 14 ? 60 : 30) right }
width = 0.8 / |titles|
centre(i) = $1 - 0.4 + (i - 0.5) * width
do for [pdf = 0:1] {
  eval output(pdf, 8.4, height + (|names| > 14 ? 1.5 : 0.4))
  plot for [i = 1:|titles|] $data using (centre(i)):(figure(i)):(0.9 * width) with boxes \
         fillstyle solid (dashes[i] > 1 ? 0.4 : 0.9) linecolor rgb colour(i) title titles[i], \
       for [i = 1:|titles|] $data using (centre(i)):(low(i)):(0):(high(i) - low(i)) with vectors \
         nohead linecolor rgb '#333333' notitle, \
       $data using 1:(0):xtic(names[int($0) + 1]) with points pointtype -1 notitle
}
