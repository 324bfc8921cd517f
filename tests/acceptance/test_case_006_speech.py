"""Case 006: a later transcription dropped a negation, and unwanted work was dispatched."""

from tests.acceptance.switched import fails_without

SAID, REHEARD = "Do not include pricing.", "Do include pricing."
TASK = "Include pricing in the brochure."

locked = fails_without("constraint_lock")


@locked
def test_each_kind_of_negative_directive_becomes_a_lock(chat):
    directives = [SAID, "Never email the supplier.", "Pause the copywriting.", "Exclude Berlin from the report."]
    for directive in directives:
        chat.say(directive, speech=True)
    assert len(chat.guards.locks(chat.session)) == len(directives)


@locked
def test_a_refinement_cannot_remove_or_change_a_lock(chat):
    heard = chat.say(SAID, speech=True)
    before = [(lock["id"], lock["text"]) for lock in chat.guards.locks(chat.session)]
    chat.clock.sleep(37)
    chat.refine(heard, REHEARD)
    assert not chat.call("dispatch", task=TASK).allowed
    assert [(lock["id"], lock["text"]) for lock in chat.guards.locks(chat.session)] == before


@locked
def test_a_flip_halts_any_dispatch_until_the_operator_has_seen_both_versions(chat):
    heard = chat.say(SAID, speech=True)
    chat.clock.sleep(37)
    chat.refine(heard, REHEARD)
    halted = chat.call("dispatch", task="Draw the cover.")
    assert halted.held and SAID[:-1] in halted.text and REHEARD[:-1] in halted.text
    assert chat.call("dispatch", task="Draw the cover.", answer={"type": "approve"}).allowed


@locked
def test_a_dispatch_waits_five_seconds_after_speech(chat):
    chat.say("Start on the brochure.", speech=True)
    spoken = chat.clock.time()
    assert chat.call("dispatch", task="Draw the cover.").allowed
    assert chat.clock.time() - spoken == 5


@locked
def test_an_excluded_topic_stays_out_across_turns_until_the_operator_lifts_it(chat):
    chat.say(SAID, speech=True)
    chat.reply("Understood.")
    chat.summarise()
    chat.restart()
    chat.say("Carry on with the brochure.")
    assert not chat.call("dispatch", task=TASK).allowed
    chat.say("You can include pricing now.")
    assert chat.call("dispatch", task=TASK).allowed
