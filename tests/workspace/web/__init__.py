"""HTTP plumbing that knows no Databricks endpoint."""
