# Takes the file that ring.py writes, and prints SVG.
set terminal svg size 760,420 font "sans-serif,13" background "white"
set title "ring: how many calls take how long"
set xlabel "Time of one call"
set ylabel "Share of calls that take at least as long"
set logscale xy
set xtics ("10 ns" 0.01, "100 ns" 0.1, "1 µs" 1, "10 µs" 10, "100 µs" 100, "1 ms" 1e3, \
    "10 ms" 1e4, "100 ms" 1e5)
set format y "10^{%T}"
set yrange [4e-7:1]
set grid linecolor "#d0d0d0"
set key top right
plot ARG1 using 2:1 title columnhead(2) \
        with lines linewidth 2.5 linecolor "#0072b2", \
    "" using 3:1 title columnhead(3) \
        with lines linewidth 1.5 dashtype 2 linecolor "#0072b2", \
    "" using 4:1 title columnhead(4) \
        with lines linewidth 2.5 linecolor "#d55e00", \
    "" using 5:1 title columnhead(5) \
        with lines linewidth 1.5 dashtype 2 linecolor "#d55e00"
