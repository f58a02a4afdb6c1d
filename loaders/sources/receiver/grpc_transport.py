"""OTLP/gRPC. gRPC itself decompresses requests and enforces their size."""

from collections.abc import AsyncGenerator, Sequence
from contextlib import asynccontextmanager
from http import HTTPStatus

import grpc
import grpc.aio

from .intake import MOST_REQUEST_BYTES, Intake, Refusal
from .signals import SIGNALS, Signal

_OPTIONS = (("grpc.max_receive_message_length", MOST_REQUEST_BYTES), ("grpc.so_reuseport", 0))


@asynccontextmanager
async def serve_grpc(intake: Intake, targets: Sequence[str]) -> AsyncGenerator[None]:
    server = grpc.aio.server(handlers=[_service(intake, signal) for signal in SIGNALS], options=_OPTIONS)
    for target in targets:
        server.add_insecure_port(target)
    await server.start()
    try:
        yield
    finally:
        await server.stop(grace=1)


def _service(intake: Intake, signal: Signal) -> grpc.GenericRpcHandler:
    async def export(body: bytes, context: grpc.aio.ServicerContext[bytes, bytes]) -> bytes:
        try:
            with intake.admission() as hold:
                hold(len(body))
                return (await intake.accept(signal, lambda: body, is_json=False)).SerializeToString()
        except Refusal as refusal:
            intake.note(refusal)
            may_retry = refusal.status == HTTPStatus.SERVICE_UNAVAILABLE
            await context.abort(
                grpc.StatusCode.UNAVAILABLE if may_retry else grpc.StatusCode.INVALID_ARGUMENT, str(refusal)
            )

    return grpc.method_handlers_generic_handler(signal.service, {"Export": grpc.unary_unary_rpc_method_handler(export)})
