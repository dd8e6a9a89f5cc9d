"""The routes that follow OpenAI's API, so that its clients work."""

from fastapi import APIRouter

from ownword.server.openai_api import audio, chat, completions, embeddings, models

router = APIRouter(prefix="/v1")
for part in (models, completions, chat, embeddings, audio):
    router.include_router(part.router)
