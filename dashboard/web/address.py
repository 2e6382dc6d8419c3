"""Where the server listens, and who may reach it there."""

import socket
from collections.abc import Collection
from dataclasses import dataclass
from ipaddress import ip_address
from urllib.parse import urlsplit

from core.types import Refusal

EVERY_INTERFACE = ("0.0.0.0", "::")


def is_loopback(host: str) -> bool:
    """Whether only this machine can reach the host."""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def is_among(host: str, names: Collection[str]) -> bool:
    """Whether a request's host is one of these names. Every interface stands for any IP address.

    Names are checked because another site can point its own at this machine. An address cannot be.
    """
    try:
        ip_address(host)
    except ValueError:
        return host in names
    return any(name in names for name in (host, *EVERY_INTERFACE))


@dataclass(frozen=True)
class Address:
    """Where to listen. One that would send health data unencrypted is refused."""

    host: str
    port: int
    public_url: str | None = None  # where a TLS proxy serves it
    proxy: str = "127.0.0.1"  # the one peer whose X-Forwarded-For is believed
    insecure_http: bool = False  # other machines may connect without TLS

    def __post_init__(self) -> None:
        parts = urlsplit(self.public_url or "https://localhost")
        if parts.scheme != "https" or not parts.hostname or parts.path.strip("/"):
            raise Refusal(
                "--public-url is https:// and a host name, such as https://cycles.clinic.example"
            )
        if not self.host:
            raise Refusal("--host is empty. Give an address, or leave it out.")
        if not (is_loopback(self.host) or self.public_url or self.insecure_http):
            raise Refusal(
                f"--host {self.host} would send passwords and health data across the network "
                "unencrypted. Put a TLS proxy in front and give its address as --public-url. "
                "If the network itself protects them, insist with --insecure-http."
            )

    @property
    def name(self) -> str:
        """The name by which a browser reaches the host."""
        return (socket.gethostname() if self.host in EVERY_INTERFACE else self.host).lower()

    @property
    def names(self) -> list[str]:
        """The host names that the server answers to."""
        public_name = urlsplit(self.public_url or "").hostname
        return [self.host.lower(), self.name, public_name or self.name]

    def url(self, port: int) -> str:
        """Returns the address to open, once the port is known."""
        if self.public_url:
            return self.public_url.rstrip("/")
        return f"http://{_bracketed(self.name)}:{port}"

    def exposure(self, port: int) -> str:
        """Returns a warning if other machines can connect, and otherwise nothing."""
        if is_loopback(self.host):
            return ""
        peers = "any machine that can reach it" if self.insecure_http else self.proxy
        return f"It listens on {_bracketed(self.host)}:{port} without TLS, and answers {peers}."

    def admits(self, peer: str) -> bool:
        """Whether to answer a connection from this IP address."""
        return (
            self.insecure_http or is_loopback(self.host) or is_loopback(peer) or peer == self.proxy
        )


def _bracketed(host: str) -> str:
    return f"[{host}]" if ":" in host else host
