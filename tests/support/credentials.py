"""Keeps the user's cloud accounts out of the tests."""

import os

INHERITED = dict(os.environ)  # Only for tests/live.
PREFIXES = ("AWS_", "DATABRICKS_", "AZURE_", "ARM_", "GOOGLE_", "CLOUDSDK_", "STORAGE_EMULATOR_")
NO_METADATA_SERVER = {
    "AWS_EC2_METADATA_DISABLED": "true",
    "AZURE_TOKEN_CREDENTIALS": "EnvironmentCredential",
    "NO_GCE_CHECK": "true",
}


def without_cloud_credentials(variables):
    """A copy of the environment in which no SDK finds an account, in variables or in files."""
    kept = {name: value for name, value in variables.items() if not name.startswith(PREFIXES)}
    files = ("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE", "DATABRICKS_CONFIG_FILE")
    return kept | NO_METADATA_SERVER | dict.fromkeys((*files, "CLOUDSDK_CONFIG"), os.devnull)
