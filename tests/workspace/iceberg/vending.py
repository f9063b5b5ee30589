"""The storage credentials that come with a table."""

from collections.abc import Callable
from dataclasses import dataclass, field


@dataclass(slots=True)
class Vending:
    """A test may change any field at any time. The S3 server knows nothing of the expiry."""

    access_key: str | None = None
    secret_key: str | None = None
    session_token: str | None = None
    endpoint: str | None = None
    region: str = "us-east-1"
    seconds: float = 3600
    in_config: bool = True
    in_storage_credentials: bool = True
    config_overrides: dict[str, str] = field(default_factory=dict)  # Makes the two disagree.
    others: list[dict] = field(default_factory=list)  # Entries listed before the table's own.
    properties: Callable[[str, int], dict] | None = None  # In place of S3's, by prefix and expiry.

    @classmethod
    def of(cls, s3: dict[str, str]) -> "Vending":
        names = ("access-key-id", "secret-access-key", "session-token", "endpoint")
        return cls(*(s3.get(f"s3.{name}") for name in names), s3.get("s3.region", "us-east-1"))

    def issue(self, prefix: str, now: int) -> dict:
        expiry = str(now + round(self.seconds * 1000))
        values = {
            "s3.access-key-id": self.access_key,
            "s3.secret-access-key": self.secret_key,
            "s3.session-token": self.session_token,
            "s3.endpoint": self.endpoint,
            "client.region": self.region,
            "s3.session-token-expires-at-ms": expiry,
            "expires-at-ms": expiry,
        }
        values = self.properties(prefix, int(expiry)) if self.properties else values
        config = {name: value for name, value in values.items() if value is not None}
        fields: dict = {"config": config | self.config_overrides if self.in_config else {}}
        if self.in_storage_credentials:
            fields["storage-credentials"] = [*self.others, {"prefix": prefix, "config": config}]
        return fields
