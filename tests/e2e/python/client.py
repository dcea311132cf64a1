"""The official Python client, driven a line at a time: `refresh`, or the title of a page to add."""

import sys

import anyio
import httpx2
from mcp import Client
from mcp.client.oauth import BrowserAuth
from mcp.client.streamable_http import streamable_http_client


async def ask_for_consent(url: str) -> None:
    print(url, flush=True)


async def main(url: str) -> None:
    auth = BrowserAuth("Python agent", open_url=ask_for_consent)
    async with httpx2.AsyncClient(auth=auth, trust_env=False) as http:
        async with Client(streamable_http_client(url, http_client=http)) as client:
            print("connected", flush=True)
            while line := (await anyio.to_thread.run_sync(sys.stdin.readline)).strip():
                if line == "refresh":
                    user = auth.for_server(url)
                    before = await user.get_access_token()
                    await user.refresh()
                    print("unchanged" if await user.get_access_token() == before else "refreshed", flush=True)
                else:
                    result = await client.call_tool("site_add_page", {"title": line})
                    print(result.structured_content["slug"], flush=True)


anyio.run(main, sys.argv[1])
