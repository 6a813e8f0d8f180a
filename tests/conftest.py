"""A client of the API that needs no socket."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from backpath.web.server import app


class Client:
    def __init__(self, thread):
        self.thread = thread

    def request(self, method, path, **options):
        async def send():
            async with httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://backpath") as client:
                return await client.request(method, path, **options)

        return self.thread.submit(asyncio.run, send()).result()

    def get(self, path, **options):
        return self.request("GET", path, **options)

    def post(self, path, json=None, **options):
        return self.request("POST", path, json=json, **options)


@pytest.fixture(scope="session")
def api():
    # Playwright keeps an event loop running in the main thread, where a second one could not start.
    with ThreadPoolExecutor(1) as thread:
        yield Client(thread)
