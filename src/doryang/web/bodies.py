"""Large request bodies, read within limits on each one and on all together."""

import asyncio
import zlib
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager

from fastapi import HTTPException, Request
from starlette.requests import ClientDisconnect

from doryang.files import MB

RETRY_SOON = {"Retry-After": "2"}
_READING_SECONDS = 60
_WINDOWS = {"gzip": 31, "x-gzip": 31, "deflate": 15}
"""The `wbits` by which zlib knows each encoding."""


class Bodies:
    """Reads the bodies of one event loop. Together they never exceed the sum of both limits."""

    def __init__(self, max_request_mb: int, max_queue_mb: int) -> None:
        self._largest, self._room = max_request_mb * MB, max_queue_mb * MB
        self._held = 0

    @asynccontextmanager
    async def read(self, request: Request) -> AsyncIterator[bytes]:
        """The body, decompressed. It counts as held until the block ends."""
        encoding = request.headers.get("content-encoding", "").strip().lower() or "identity"
        if encoding != "identity" and encoding not in _WINDOWS:
            raise HTTPException(415, "Send the body plain, or with Content-Encoding: gzip.")
        self._check_size(int(request.headers.get("content-length", 0)))
        inflater = _Inflater(_WINDOWS[encoding]) if encoding in _WINDOWS else None
        gathered = bytearray()
        sent = own = 0
        try:
            async for chunk in _chunks(request):
                sent += len(chunk)
                self._check_size(sent)
                for piece in inflater.pieces(chunk) if inflater else [chunk]:
                    self._check_size(own + len(piece))
                    if piece and self._held - own >= self._room:
                        raise HTTPException(503, "The server is busy. Send it again.", RETRY_SOON)
                    gathered += piece
                    own += len(piece)
                    self._held += len(piece)
            if inflater and inflater.is_cut_short:
                raise HTTPException(400, "The compressed body ends too early.")
            body = bytes(gathered)
            gathered.clear()
            yield body
        finally:
            gathered.clear()
            self._held -= own

    def _check_size(self, size: int) -> None:
        if size > self._largest:
            raise HTTPException(
                413,
                f"The body holds more than {self._largest // MB} MB. Send smaller batches, "
                "or raise [production] max_request_mb.",
            )


async def _chunks(request: Request) -> AsyncIterator[bytes]:
    deadline = asyncio.get_running_loop().time() + _READING_SECONDS
    stream = request.stream()
    try:
        while True:
            async with asyncio.timeout_at(deadline):
                chunk = await anext(stream, None)
            if chunk is None:
                return
            yield chunk
    except (TimeoutError, ClientDisconnect):
        raise HTTPException(503, "The body did not arrive in time.", RETRY_SOON) from None


class _Inflater:
    def __init__(self, window: int) -> None:
        self._window = window
        self._member = zlib.decompressobj(window)
        self.is_cut_short = False

    def pieces(self, chunk: bytes) -> Iterator[bytes]:
        """A megabyte at a time, so that reading can stop at the limit."""
        while chunk:
            if self._member.eof:
                self._member = zlib.decompressobj(self._window)
            try:
                piece = self._member.decompress(chunk, MB)
            except zlib.error:
                raise HTTPException(400, "The body is not compressed as its header says.") from None
            self.is_cut_short = not self._member.eof
            chunk = self._member.unused_data if self._member.eof else self._member.unconsumed_tail
            yield piece
