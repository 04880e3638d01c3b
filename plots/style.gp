# Shared by every figure. The report puts the data, `name` and the labels above this.
array colours[10] = [0x0072b2, 0xd55e00, 0x009e73, 0xcc79a7, 0xe69f00, 0x56b4e9, 0x333333, \
                     0x882255, 0x999933, 0x8c8c8c]
array shapes[5] = [7, 5, 9, 13, 11]
colour(i) = colours[(i - 1) % |colours| + 1]
shape(i) = shapes[(i - 1) % |shapes| + 1]
figure(i) = column(3 * i - 1)
low(i) = column(3 * i)
high(i) = column(3 * i + 1)

set border 3 linecolor rgb '#555555'
set tics nomirror out scale 0.5
set grid ytics linecolor rgb '#dddddd' dashtype solid
set key below Left reverse samplen 2 maxcols 2 width 1

# Selects the SVG (0) or the PDF (1), at a size in inches.
output(pdf, wide, high) = pdf \
  ? sprintf("set terminal pdfcairo noenhanced font 'sans,12' size %f,%f; set output name.'.pdf'", wide, high) \
  : sprintf("set terminal svg noenhanced font 'sans-serif,12' size %d,%d background 'white'; set output name.'.svg'", 100 * wide, 100 * high)
height = 4 + 0.11 * |titles|
