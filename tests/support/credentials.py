"""Keeps the user's cloud accounts out of the tests."""

import os


def without_cloud_credentials(variables):
    """A copy of the environment in which no SDK finds an account, in variables or in files."""
    kept = {k: v for k, v in variables.items() if not k.startswith(("AWS_", "DATABRICKS_"))}
    return kept | {
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        "DATABRICKS_CONFIG_FILE": os.devnull,
    }
