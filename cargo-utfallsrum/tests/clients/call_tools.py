"""Calls each tool with the official MCP client, and prints the results: call_tools.py COMMAND...

The client itself checks each result against the tool's output schema.
"""

import asyncio
import json
import os
import sys

from mcp import Client, StdioServerParameters


async def main():
    server = StdioServerParameters(command=sys.argv[1], args=sys.argv[2:], env=dict(os.environ))
    results = {}
    async with Client(server) as client:
        for tool in (await client.list_tools()).tools:
            messages = []

            async def hear(progress, total, message):
                messages.append(message)

            result = await client.call_tool(tool.name, {}, progress_callback=hear)
            results[tool.name] = {
                "is_error": bool(result.is_error),
                "report": result.structured_content,
                "progress": messages,
            }
    json.dump(results, sys.stdout)


asyncio.run(main())
