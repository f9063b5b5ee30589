"""What a test needs to know about a local S3 server, and a bucket on it."""

from dataclasses import dataclass
from functools import cached_property

import boto3
from botocore.config import Config


@dataclass(frozen=True)
class S3:
    endpoint: str
    access_key: str = "weir-test"
    secret_key: str = "weir-test-secret"
    region: str = "us-east-1"

    @cached_property
    def client(self):
        """A boto3 client."""
        return boto3.Session().client(
            "s3",
            endpoint_url=self.endpoint,
            aws_access_key_id=self.access_key,
            aws_secret_access_key=self.secret_key,
            region_name=self.region,
            config=Config(s3={"addressing_style": "path"}, proxies={}),
        )

    @property
    def env(self):
        """The variables that point an AWS SDK's default chain at this server."""
        return {
            "AWS_ENDPOINT_URL": self.endpoint,
            "AWS_ACCESS_KEY_ID": self.access_key,
            "AWS_SECRET_ACCESS_KEY": self.secret_key,
            "AWS_REGION": self.region,
        }

    @property
    def iceberg_properties(self):
        """The properties that point PyIceberg at this server."""
        return {
            "s3.endpoint": self.endpoint,
            "s3.access-key-id": self.access_key,
            "s3.secret-access-key": self.secret_key,
            "s3.region": self.region,
        }

    def create_bucket(self, name):
        self.client.create_bucket(Bucket=name)
        return Bucket(self, name)


@dataclass(frozen=True)
class Bucket:
    s3: S3
    name: str
    provider = "s3"

    @property
    def origin(self):
        return self.s3.endpoint

    def endpoint_env(self, origin):
        return {"AWS_ENDPOINT_URL": origin}

    def credentials_env(self, _folder):
        return {name: value for name, value in self.s3.env.items() if name != "AWS_ENDPOINT_URL"}

    def secret(self, valid=True):
        key = self.s3.secret_key if valid else "not-the-secret-key"
        return {"accessKey": self.s3.access_key, "secretKey": key, "region": self.s3.region}

    def vended(self, _location, expires_ms, valid=True):
        return {
            "s3.access-key-id": self.s3.access_key,
            "s3.secret-access-key": self.secret(valid)["secretKey"],
            "s3.session-token-expires-at-ms": str(expires_ms),
        }

    @property
    def url(self):
        return f"s3://{self.name}"

    def keys(self, prefix=""):
        pages = self.s3.client.get_paginator("list_objects_v2")
        listing = pages.paginate(Bucket=self.name, Prefix=prefix)
        return sorted(entry["Key"] for page in listing for entry in page.get("Contents", []))

    def get(self, key):
        return self.s3.client.get_object(Bucket=self.name, Key=key)["Body"].read()

    def put(self, key, body):
        self.s3.client.put_object(Bucket=self.name, Key=key, Body=body)
