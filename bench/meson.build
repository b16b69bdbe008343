# Benchmarks are listed here.
