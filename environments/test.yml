# The Python tests, the servers they start, the benchmark's peers and the script linters.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.13.16
  - pytest=9.1.1
  - pytest-xdist=3.8.0
  - pyiceberg=0.11.1
  - pyarrow=24.0.0
  - sqlalchemy=2.1.4
  - s3fs=2026.9.0
  - boto3=1.43.65
  - fastavro=1.12.1
  - python-duckdb=1.5.1
  - pytz=2026.5  # DuckDB's Python client needs it for timestamptz
  - pyyaml=6.0.3
  - databricks-sdk=0.102.0
  - sqlglot=28.10.1
  - cryptography=50.0.2
  - minio-server=2025.01.20.14.49.07
  - seaweedfs=4.18
  - postgresql=18.6
  - ruff=0.16.9
  - mypy=1.20.0
  - shellcheck=0.11.0
