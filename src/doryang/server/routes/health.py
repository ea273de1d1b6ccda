"""The one address that needs no token. It tells that the server answers, and nothing else."""

from fastapi import APIRouter

from doryang.web.access import Anyone

router = APIRouter()


@router.api_route("/healthz", methods=["GET", "HEAD"])
async def health(_: Anyone) -> dict[str, str]:
    return {"status": "ok"}
