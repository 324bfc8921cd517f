"""Runs an acceptance test twice, to show that it is the guard that makes it pass."""

import pytest

from agentguard.testing import Chat


def fails_without(card, **options):
    """The test gets a Chat. It must pass with the card on, and fail an assertion with it off."""

    def decorate(scenario):
        def test(tmp_path):
            def play(mode):
                (tmp_path / mode).mkdir()
                chat = Chat(tmp_path / mode)
                (chat.workspace / "fleet.yaml").write_text("[beacon, harbor, harper, broker]")
                chat.card(card, mode=mode, **options)
                scenario(chat)

            play("on")
            with pytest.raises(AssertionError):
                play("off")

        return test

    return decorate


def sent_back(chat, reply):
    return chat.reply(reply, "I am looking into it.").text != reply
