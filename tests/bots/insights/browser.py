"""Headless Chromium, from the PATH."""

import os
import shutil

from selenium import webdriver

FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --hide-scrollbars"
)


def open_browser(folder):
    chromium = next(
        filter(None, map(shutil.which, ("chromium", "chromium-browser", "chrome"))), None
    )
    driver = shutil.which("chromedriver")
    assert chromium and driver, "Install Chromium and ChromeDriver (chromium, chromium-driver)."
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    as_root = hasattr(os, "geteuid") and os.geteuid() == 0
    for flag in (
        *FLAGS.split(),
        f"--user-data-dir={folder / 'profile'}",
        *["--no-sandbox"] * as_root,
    ):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    return webdriver.Chrome(options, webdriver.ChromeService(driver))


def show(browser, folder, html, width, height=900):
    page = folder / "report.html"
    page.write_text(html, "utf-8")
    screen = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
    browser.get(page.as_uri())
