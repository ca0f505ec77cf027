"""The connection to the server: where text and the key go, and what its errors mean."""

import os
from typing import Any

import openai

from corpusal.engines.server.settings import ServerSettings
from corpusal.errors import EngineError

# The client also sends what it finds in OPENAI_… variables, which were not set for this server.
_HEADERS = {"host", "accept", "accept-encoding", "content-type", "content-length", "user-agent"}
_LONGEST_QUOTE = 400  # characters


def connect(settings: ServerSettings) -> openai.OpenAI:
    key = _key(settings)
    if not (key.isascii() and key.isprintable()):
        raise EngineError(f"The key in {settings.key_variable} holds a character that no key has.")

    def set_headers(request: Any) -> None:
        for name in set(request.headers) - _HEADERS:
            del request.headers[name]
        if key:
            request.headers["authorization"] = f"Bearer {key}"

    transport = openai.DefaultHttpxClient(
        follow_redirects=False,
        trust_env=settings.url.startswith("https:"),  # a proxy could read plain http
        event_hooks={"request": [set_headers]},
    )
    return openai.OpenAI(
        base_url=settings.url,
        api_key="set by the hook",
        timeout=settings.timeout,
        max_retries=settings.retries,
        http_client=transport,
    )


def status_and_body(error: openai.APIStatusError) -> str:
    return f"error {error.status_code}: {error.response.text}"


def quote(settings: ServerSettings, said: str) -> str:
    """The start of what the server said, on one line and without the key."""
    key = _key(settings)
    return " ".join((said.replace(key, "…") if key else said).split())[:_LONGEST_QUOTE]


def stopped(settings: ServerSettings, cause: str) -> EngineError:
    return EngineError(
        f"{settings.url} {cause}\nThe replies so far are kept: run the command again to go on."
    )


def explained(settings: ServerSettings, error: Exception) -> Exception:
    """The error to show for one that a request raised."""
    tries = f"in {settings.retries + 1} tries" if settings.retries else "at the one try"
    match error:
        case openai.APITimeoutError():
            cause = f"did not answer within {settings.timeout:g} s, {tries}. Raise timeout or"
            cause += " lower concurrency under [engine]."
        case openai.APIConnectionError():
            cause = f"could not be reached ({error.__cause__}). Is the server running?"
        case openai.AuthenticationError():  # whose body may quote a part of the key
            state = "refused the key in" if _key(settings) else "wants a key. Put it in"
            cause = f"{state} the environment variable {settings.key_variable}."
        case openai.RateLimitError():
            cause = f"refused for its rate limit or quota, {tries}. Lower concurrency under"
            cause += f" [engine], or wait. It answered {quote(settings, status_and_body(error))}"
        case openai.APIStatusError() if error.response.is_redirect:
            cause = "redirects, and text goes only to the address that you set. Check url."
        case openai.APIStatusError():
            cause = f"answered with {quote(settings, status_and_body(error))}"
        case openai.OpenAIError() | ValueError():
            cause = "answered, but not with a chat completion. Check url under [engine]: it"
            cause += " usually ends in /v1."
        case _:
            return error
    return stopped(settings, cause)


def _key(settings: ServerSettings) -> str:
    return os.environ.get(settings.key_variable, "").strip()
