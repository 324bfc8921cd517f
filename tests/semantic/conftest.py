import pytest

from agentguard.semantic import encoders


@pytest.fixture
def encoded(encoder, monkeypatch):
    """The batches of texts that reach the encoder in this process."""
    bert, batches = encoders.load_encoder("english"), []
    encode = bert.encode
    monkeypatch.setattr(bert, "encode", lambda texts: batches.append(texts) or encode(texts))
    return batches
