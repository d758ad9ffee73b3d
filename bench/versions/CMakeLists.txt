# Turns a version's number into a driver or a CUPTI library. Versions come from NVIDIA's packages,
# through the user's pip or micromamba, and are kept in a cache with a folder for each: its entry.
graphbench_library(versions Og graphbench_process)
