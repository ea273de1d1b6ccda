"""Routes for review."""

from fastapi import APIRouter

router = APIRouter()
