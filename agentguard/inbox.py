from agentguard.session_files import SessionFiles, saved_sessions  # noqa: F401


def load_state(workspace, session):  # type: ignore[no-untyped-def]
    return SessionFiles(workspace, session).load()
