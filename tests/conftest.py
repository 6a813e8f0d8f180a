"""A client of the API that needs no socket."""

import asyncio

import httpx
import pytest

from backpath.web.server import app


class Client:
    def request(self, method, path, **options):
        async def send():
            async with httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://backpath") as client:
                return await client.request(method, path, **options)

        return asyncio.run(send())

    def get(self, path, **options):
        return self.request("GET", path, **options)

    def post(self, path, json=None, **options):
        return self.request("POST", path, json=json, **options)


@pytest.fixture(scope="session")
def api():
    return Client()
