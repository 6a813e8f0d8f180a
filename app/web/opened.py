"""Hands the page a network that was opened from the command line or from Python."""

import atexit
import os
import secrets
import shutil
import tempfile
from pathlib import Path

from fastapi import APIRouter, HTTPException, Response
from fastapi.responses import FileResponse

from ..document.document import write_document
from ..document.encoding import encode
from ..document.link import link_fragment
from ..engine.network import Network

FOLDER = "BACKPATH_OPENED"
"""The environment variable that tells every worker where the documents too big for a link lie."""

router = APIRouter(include_in_schema=False)


def fragment_for(network: Network) -> str:
    """What to add to the page's address for it to open on this network. Call it before any worker is started."""
    document = encode(write_document(network))
    if fragment := link_fragment(document):
        return fragment
    if FOLDER not in os.environ:
        os.environ[FOLDER] = tempfile.mkdtemp(prefix="backpath-")
        atexit.register(shutil.rmtree, os.environ[FOLDER], ignore_errors=True)
    # Only someone who was given the address can fetch the document.
    name = secrets.token_hex(16)
    Path(os.environ[FOLDER], name).write_bytes(document)
    return "#open=" + name


@router.get("/opened/{name}")
def opened_document(name: str) -> Response:
    if FOLDER not in os.environ or name not in os.listdir(os.environ[FOLDER]):
        raise HTTPException(404)
    return FileResponse(Path(os.environ[FOLDER], name), media_type="application/json")
