"""An application that prints the id of each citation event. It dawdles while the file in its argument exists."""

import asyncio
import sys
from pathlib import Path

from pincite_streams import Client

GROUP = "faults.application"


async def main(dawdle):
    async with Client() as client:
        async for cited in client.citations(group=GROUP):
            if dawdle.exists():
                await asyncio.sleep(1.6)
            print(cited.answer_id, flush=True)


if __name__ == "__main__":
    asyncio.run(main(Path(sys.argv[1])))
