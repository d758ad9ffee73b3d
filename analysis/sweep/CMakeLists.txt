# Judges a series of set-ups against the first, the base. A sweep measures them all. A bisection
# searches for the boundary: the two neighbours between which a symptom begins or ends. A symptom is
# a way in which one row differs between the two ends of the series.
graphbench_library(sweep Og graphbench_report)
