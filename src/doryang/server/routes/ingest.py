"""Routes for ingest."""

from fastapi import APIRouter

router = APIRouter()
