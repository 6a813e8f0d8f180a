"""The baseline server: FastAPI's own ways, under the same uvicorn settings as Backpath."""

from typing import Any

import uvicorn
from fastapi import FastAPI, Request

import backpath
from backpath.document.json_text import parse_json
from backpath.web.listening import SETTINGS, address_of, listen

app = FastAPI()


@app.post("/empty")
async def empty():
    return {}


@app.post("/api/trace")
async def trace(request: Request):
    """Backpath's reader and engine, with lists handed to FastAPI's default encoder."""
    traced = backpath.trace(backpath.load(parse_json(await request.body())))

    def lists(arrays: dict[str, Any]) -> dict[str, Any]:
        return {name: array.tolist() for name, array in arrays.items()}

    layers = [{"values": lists(layer.values), "grads": lists(layer.grads)} for layer in traced.layers]
    whole = lists({"losses": traced.losses, "input_grads": traced.input_grads})
    return {"loss": traced.loss, **whole, "layers": layers, "warnings": traced.warnings}


if __name__ == "__main__":
    listener = listen("127.0.0.1", 0)
    print(address_of(listener), flush=True)
    uvicorn.Server(uvicorn.Config(app, **SETTINGS)).run([listener])
