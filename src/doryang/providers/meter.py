"""What a command spends on models, and the budget that stops it.

Tokens are the provider's own counts, and are estimated where it gives none. Dollars come from the
`price` setting, or else from the offline list in genai-prices. Each call reserves the most that it
can cost, so spending stops a little short of the budget. If a reply is lost, all of that counts.
"""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from doryang.providers.calls import CallFailed, Tokens
from doryang.providers.endpoints import Endpoint
from doryang.providers.failures import Transient
from doryang.records.errors import InputError
from doryang.records.runs import Usage
from doryang.records.settings import ModelSettings

DRY_RUN = "Not sent: this is a dry run."
Pricing = Callable[[Tokens], float]


class Meter:
    """Shared by all the models of one command."""

    def __init__(self, budget: float | None, dry_run: bool = False) -> None:
        self.budget = budget
        self.dry_run = dry_run
        self.stopped: str | None = None
        """Why nothing more is sent, once the budget has run out or the embedder has failed."""
        self.exhausted = False
        """Whether it was the budget that stopped it."""
        self._accounts: list[Account] = []
        self._reservations: dict[asyncio.Event, float] = {}

    @property
    def spent(self) -> float:
        """Dollars, with the most that calls whose reply was lost may have cost."""
        return sum(account.dollars + account.doubtful for account in self._accounts)

    @property
    def priced(self) -> list[bool]:
        """For each model, whether its price is known."""
        return [account.usage().dollars is not None for account in self._accounts]

    def usage(self) -> tuple[Usage, ...]:
        """One entry for each model that was asked anything."""
        return tuple(a.usage() for a in self._accounts if a.calls or a.cached)

    def open_account(self, name: str, settings: ModelSettings, endpoint: Endpoint) -> "Account":
        pricing = _pricing(settings, endpoint)
        if pricing is None and self.budget is not None:
            raise InputError(
                f"The budget cannot be kept, because the price of {settings.model} is unknown. "
                "Give it price = { input = 0.25, output = 2.0 }, with its own dollars for a "
                "million tokens (0 if it is free), or remove the budget."
            )
        self._accounts.append(Account(name, pricing))
        return self._accounts[-1]

    @asynccontextmanager
    async def reserve(self, account: "Account", most: Tokens) -> AsyncIterator[None]:
        """Reserve the most that a call can cost, so that calls in flight cannot overshoot."""
        if self.budget is None and not self.stopped:
            yield
            return
        while self.budget is not None and not self.stopped:
            dollars = account.worst_case(most)
            left = self.budget - self.spent
            if dollars + sum(self._reservations.values()) <= left:
                break
            if self._reservations:
                await next(iter(self._reservations)).wait()
            else:
                self.stopped, self.exhausted = self._budget_message(), True
        if self.stopped:
            raise CallFailed(self.stopped)
        settled = asyncio.Event()
        self._reservations[settled] = dollars
        try:
            yield
        except Transient as error:
            if error.may_be_billed:
                account.doubtful += dollars
            raise
        finally:
            del self._reservations[settled]
            settled.set()

    def _budget_message(self) -> str:
        doubtful = sum(account.doubtful for account in self._accounts)
        lost = f", counting ${doubtful:.2g} for calls whose reply was lost" if doubtful else ""
        return (
            f"The budget of ${self.budget:g} does not cover another call{lost}. "
            "Raise it and run again to score the rest."
        )


class Account:
    """One model's share of a meter."""

    def __init__(self, name: str, pricing: Pricing | None) -> None:
        self._name = name
        self._pricing = pricing
        self._input = self._output = 0
        self._costliest = 0.0
        self.calls = self.cached = 0
        self.dollars = 0.0
        self.doubtful = 0.0
        """The most that calls without a readable reply may have been billed."""

    def charge(self, tokens: Tokens) -> None:
        dollars = self._pricing(tokens) if self._pricing else 0.0
        self.calls += 1
        self._input += tokens.input
        self._output += tokens.output
        self.dollars += dollars
        self._costliest = max(self._costliest, dollars)

    def worst_case(self, most: Tokens) -> float:
        # The costliest call so far covers servers that add a prompt or ignore the reply's limit.
        return max(self._pricing(most) if self._pricing else 0.0, self._costliest)

    def usage(self) -> Usage:
        dollars = self.dollars if self._pricing else None
        return Usage(self._name, self.calls, self.cached, self._input, self._output, dollars)


def _pricing(settings: ModelSettings, endpoint: Endpoint) -> Pricing | None:
    if price := settings.price:
        return lambda tokens: (tokens.input * price.input + tokens.output * price.output) / 1e6
    if endpoint.price_list is None:
        return None
    import genai_prices

    def listed(tokens: Tokens) -> float:
        usage = genai_prices.Usage(
            input_tokens=max(tokens.input, tokens.cache_read + tokens.cache_write),
            output_tokens=tokens.output,
            cache_read_tokens=tokens.cache_read,
            cache_write_tokens=tokens.cache_write,
        )
        found = genai_prices.calc_price(usage, endpoint.model, provider_id=endpoint.price_list)
        return float(found.total_price)

    try:
        return listed if listed(Tokens(1000, 1000)) else None
    except LookupError:
        return None
