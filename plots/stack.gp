# A bar for each row, with its columns stacked.
set xlabel x_label offset 0, 0.6
set ylabel y_label
set xrange [-0.6:|names| - 0.4]
set yrange [0:*]
if (|names| > 4) { set xtics rotate by (|names| > 14 ? 60 : 30) right }
set style histogram rowstacked
set boxwidth 0.7
do for [pdf = 0:1] {
  eval output(pdf, 8.4, height + (|names| > 14 ? 1.5 : 0.4))
  plot for [i = 1:|titles|] $data using (figure(i) > 0 ? figure(i) : 0):xtic(names[int($0) + 1]) \
         with histograms fillstyle solid 0.9 noborder linecolor rgb colour(i) title titles[i]
}
