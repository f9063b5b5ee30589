# A peer of the merge benchmark.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - deltalake=1.5.0
  - pyarrow=24.0.0
