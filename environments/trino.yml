# Java's implementation of Iceberg, for ./dev test java.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - trino-server=434
