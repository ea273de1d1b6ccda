"""Where a `provider:name` model is reached, and with which key.

No key goes to another provider, redirects are not followed, and keys are masked in errors and in
stored replies. A server of one's own needs no key, but gets its provider's key if that is set.
"""

import os
from hashlib import sha256
from urllib.parse import parse_qsl, unquote, urlsplit

import msgspec
from msgspec import Struct

from doryang.records.errors import InputError, did_you_mean
from doryang.records.settings import ModelSettings
from doryang.text import possible_secrets, without_secrets


class _Provider(Struct, frozen=True):
    address: str | None
    address_variable: str | None
    key_variables: tuple[str, ...]
    price_list: str | None = None
    """Its id in genai-prices."""
    judge: str = "YOUR_MODEL"
    """The model to suggest as a judge."""


PROVIDERS = {
    "openai": _Provider(
        "https://api.openai.com/v1", "OPENAI_BASE_URL", ("OPENAI_API_KEY",), "openai", "gpt-5-mini"
    ),
    "azure": _Provider(
        None, "AZURE_OPENAI_ENDPOINT", ("AZURE_OPENAI_API_KEY",), judge="YOUR_DEPLOYMENT"
    ),
    "gemini": _Provider(
        "https://generativelanguage.googleapis.com/v1beta/openai",
        None,
        ("GEMINI_API_KEY", "GOOGLE_API_KEY"),
        "google",
        "gemini-2.5-flash",
    ),
    "anthropic": _Provider(
        "https://api.anthropic.com",
        "ANTHROPIC_BASE_URL",
        ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"),
        "anthropic",
        "claude-haiku-4-5",
    ),
    "ollama": _Provider("http://127.0.0.1:11434", "OLLAMA_HOST", ("OLLAMA_API_KEY",)),
}


class Endpoint(Struct, frozen=True, kw_only=True):
    provider: str
    model: str
    address: str
    """Without its query, which may hold a key."""
    query: dict[str, str]
    key: str | None
    price_list: str | None
    """Set only at the provider's own address, since others charge what they like."""

    def __repr__(self) -> str:
        return f"Endpoint({self.provider}:{self.model})"

    def cache_key(self, *parts: object) -> str:
        identity = (self.provider, self.address, self.query, self.model, *parts)
        return sha256(msgspec.json.encode(identity)).hexdigest()

    def masked(self, message: str) -> str:
        return without_secrets(
            message, (self.key or "", *possible_secrets(map(unquote, self.query.values())))
        )


def find_endpoint(settings: ModelSettings, *, needs_key: bool) -> Endpoint:
    name, _, model = settings.model.partition(":")
    provider = PROVIDERS.get(name)
    if provider is None or not model.strip():
        raise InputError(
            f"Unknown model '{settings.model}'. Write provider:name, where the provider is one of "
            f"{', '.join(PROVIDERS)}.{'' if provider else did_you_mean(name, PROVIDERS)}"
        )
    address, query = _address(settings, name, provider)
    is_official = address == provider.address
    is_hosted = name == "azure" or (is_official and name != "ollama")
    variables = (settings.api_key_env,) if settings.api_key_env else provider.key_variables
    key = _key(variables)
    if key is None and needs_key and (is_hosted or settings.api_key_env):
        # Someone who pasted the key itself into api_key_env must not see it in a log.
        shown = variables[0] if variables[0].isidentifier() else "that api_key_env names"
        raise InputError(f"{settings.model} needs a key. Set the environment variable {shown}.")
    return Endpoint(
        provider=name,
        model=model,
        address=address,
        query=query,
        key=key,
        price_list=provider.price_list if is_official else None,
    )


def judges_with_keys() -> dict[str, str]:
    """A model to judge with for each provider whose key is set, and the variable that holds it."""
    return {
        f"{name}:{provider.judge}": variable
        for name, provider in PROVIDERS.items()
        for variable in reversed(provider.key_variables)
        if os.environ.get(variable, "").strip()
    }


def _key(variables: tuple[str, ...]) -> str | None:
    for variable in variables:
        if key := os.environ.get(variable, "").strip():
            if not (key.isascii() and key.isprintable()):
                raise InputError(f"{variable} holds characters that no key has. Set it again.")
            return key
    return None


def _address(settings: ModelSettings, name: str, provider: _Provider) -> tuple[str, dict[str, str]]:
    variable = provider.address_variable
    given = settings.base_url or os.environ.get(variable or "") or provider.address
    if given is None:
        raise InputError(f"{settings.model} needs an address. Set base_url or {variable}.")
    source = f"The base_url of {settings.model}" if settings.base_url else variable
    is_bare_host = name == "ollama" and "://" not in given  # As OLLAMA_HOST usually is.
    try:
        url = urlsplit(f"http://{given}" if is_bare_host else given.strip())
        host = f"{url.netloc}:11434" if url.port is None and is_bare_host else url.netloc
        if url.scheme not in ("http", "https") or not url.hostname or " " in host:
            raise ValueError
    except ValueError:
        raise InputError(f"{source} must be an address like http://127.0.0.1:8080/v1.") from None
    if "@" in host:
        raise InputError(f"{source} holds a password. Name a variable in api_key_env instead.")
    path = url.path.rstrip("/")
    if name == "azure":
        path = path or "/openai/v1"
    elif name in ("anthropic", "ollama"):
        path = path.removesuffix("/v1")
    return f"{url.scheme}://{host}{path}", dict(parse_qsl(url.query))
