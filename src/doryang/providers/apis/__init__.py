"""Each provider's wire format, sent through its own SDK."""

from doryang.providers.apis.anthropic_messages import AnthropicApi
from doryang.providers.apis.base import Api
from doryang.providers.apis.ollama_native import OllamaApi
from doryang.providers.apis.openai_compatible import OpenAiApi
from doryang.providers.endpoints import Endpoint
from doryang.records.errors import require_extra

PROVIDERS_WITH_EXTRAS: dict[str, type[Api]] = {"anthropic": AnthropicApi, "ollama": OllamaApi}


def open_api(endpoint: Endpoint) -> Api:
    """The SDK is imported with the first request, so a dry run starts faster."""
    if endpoint.provider not in PROVIDERS_WITH_EXTRAS:
        return OpenAiApi(endpoint)
    require_extra(endpoint.provider, endpoint.provider)
    return PROVIDERS_WITH_EXTRAS[endpoint.provider](endpoint)
