"""Real Chromium for tests of pages."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from support.needs import require

_NO_BACKGROUND_TRAFFIC = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
]
_DISABLED_FEATURES = [
    # Each new window would load these, which takes two thirds of its processor time.
    *("SpareRendererForSitePerProcess", "WebUIOmniboxAimPopup", "WebUIOmniboxPopup"),
    # This list replaces Playwright's, so it repeats what keeps pages predictable and offline.
    *("AimEnabled", "AvoidCorsURLLoaderRestartOnRedirect", "AvoidUnnecessaryBeforeUnloadCheckSync"),
    *("DestroyProfileOnBrowserClose", "HttpsFirstBalancedModeAutoEnable", "HttpsUpgrades"),
    *("LensOverlay", "MediaRouter", "NetworkTimeServiceQuerying", "OptimizationHints"),
    *("PaintHolding", "PreconnectToSearch", "ThirdPartyStoragePartitioning"),
]


@contextmanager
def chromium():
    """Keep it no longer than a module: Playwright runs an event loop in this thread."""
    path = shutil.which("chromium")
    require(path, "needs chromium on PATH")
    with sync_playwright() as playwright:
        disabled = f"--disable-features={','.join(_DISABLED_FEATURES)}"
        browser = playwright.chromium.launch(
            executable_path=path, args=["--disable-gpu", disabled, *_NO_BACKGROUND_TRAFFIC]
        )
        yield browser
        browser.close()


@contextmanager
def watched_page(browser, **options):
    """A page that fails the test if it logs an error, opens an alert or asks the network."""
    context = browser.new_context(**{"viewport": {"width": 1440, "height": 900}, **options})
    page, troubles = context.new_page(), []
    page.set_default_timeout(15_000)
    page.on("pageerror", troubles.append)
    page.on("console", lambda message: message.type == "error" and troubles.append(message.text))
    page.on("dialog", lambda dialog: (troubles.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda sent: sent.url.startswith("file:") or troubles.append(sent.url))
    yield page
    context.close()
    assert not troubles, troubles
