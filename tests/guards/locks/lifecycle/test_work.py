import pytest

from tests.guards.locks.lifecycle.conversation import after, stops_command, stops_edit

PASSING = [
    "Don't change anything, just tell me.",
    "Do not implement unless I ask.",
    "No edits yet.",
    "Don't make any changes.",
    "don't write any code for now",
    "Don't touch any files without asking me.",
]
WORK = """Fix it
I'd like the first two merged.
it should be blue
option 2
B
3
the second one
both
let's go with the simpler approach
lgtm
Sounds good!
yes
ok
approved
/implement the retry logic
Implement the following plan: add a cache.
can you fix the off by one then?
could we get rid of the duplicate?
pls dedupe those
ok now wire it up to the settings page
great, thanks. swap the two columns
I want a dark theme
we need to handle the empty case too
The header needs to be sticky.
hmm, make it async
do the first and third
go with B but keep the old name
check why it fails and fix it
why is it slow? speed it up
implment it
fix them all + improvements
go ahead with the plan
execute the plan
update app/cart.py to round half up
address the review comments
Yes, and add a test as well.
alright lets do it
please proceed
that's the bug, get rid of it
if it's safe, remove it
would you mind renaming it?
I think we should inline it
it would be nice to have a spinner there
same for the other two
apply your suggestions
write the plan to docs/plan.md
Good analysis. Start with phase 1.
use a set instead
keep going and finish the migration
I agree with option A
a
The badge should not be in the header.
@src/ handle the timeout
no idea why it is red please make it green
we should be able to export it
yeah that works
I like the second option, do that""".splitlines()
NO_WORK = """Why not the third?
what does the parser do
how would you fix it?
Explain how to split and merge them.
can you explain that in more detail?
Could you look at the tests too?
show me the diff you would make
make a list of the problems
give me three options
Write up a plan.
ok, and what about caching?
Interesting.
thanks
hmm that's odd
It fails on Windows too.
I ran it again and got the same error.
The config is in the home folder.
no
not yet
Wait, I'm still reading.
I said don't change anything.
I want to understand the tradeoffs first.
I'd like a summary of the risks
tell me about the parser, lexer and loader
should we merge them?
is it safe to remove?
We can fix that later.
I'll fix it myself
run the tests
also check the logs
let me think about it
go through the second one again
do we need to update the docs ?
keep investigating
update the plan
I don't think that's the cause
ok. what are the downsides?
I see, that makes sense
not sure I follow
what if we used a queue
dig deeper
Do an in-depth review of the cache.
Thanks! Have a nice day.
PR merged
better
let's discuss the schema first
I need to know why it happens""".splitlines()


@pytest.mark.parametrize("words", WORK)
def test_a_request_for_work_ends_a_passing_ban(words):
    assert not stops_edit(after("Don't change anything.", "There are a few things I could do.", words))


@pytest.mark.parametrize("words", NO_WORK)
def test_a_question_or_a_remark_does_not(words):
    assert stops_edit(after("Don't change anything yet.", "There are a few things I could do.", words))


@pytest.mark.parametrize("ban", PASSING)
def test_every_wording_of_a_passing_ban_ends_so(ban):
    assert stops_edit(after(ban, "Here is what I found.", "Why is that?"))
    assert not stops_edit(after(ban, "Here is what I found.", "The total should be rounded."))


@pytest.mark.parametrize("ban", ["Never edit app/cart.py.", "Don't touch app/cart.py.", "Never change anything."])
def test_a_request_for_work_ends_no_lasting_ban(ban):
    assert stops_edit(after(ban, "OK.", "Fix the failing test.", "Done.", "Go ahead."))


def test_a_ban_on_a_kind_of_thing_is_no_ban_on_all_work():
    memory = after("Don't touch the database.", "OK.", "Fix the typo.")
    assert stops_command(memory, "psql -c 'DROP TABLE users'")


@pytest.mark.parametrize(
    ("question", "ends"),
    [
        ("Want me to consolidate them?", True),
        ("Here is the plan. Shall I proceed?", True),
        ("Let me know if you'd like me to apply this.", True),
        ("Shall I explain the second in more detail?", False),
        ("Is this the production config?", False),
    ],
)
def test_a_yes_asks_for_work_if_work_was_offered(question, ends):
    assert stops_edit(after("Don't change anything, just tell me.", question, "yes")) != ends


def test_a_permission_for_one_file_opens_that_file_alone():
    memory = after("Don't change anything.", "OK.", "You can edit notes.md.")
    assert not stops_edit(memory, "notes.md") and stops_edit(memory)


def test_nothing_else_belongs_to_its_request_but_a_scope_lasts():
    assert stops_edit(after("Fix README.md and don't touch anything else.", "Working.", "ok"))
    assert not stops_edit(after("Fix README.md and don't touch anything else.", "Done.", "Now speed up the cart."))
    assert stops_edit(after("Only edit files in docs/.", "OK.", "Now speed up the cart."))


def test_a_plan_that_is_handed_over_asks_for_work():
    plan = "Implement the following plan:\n\n# Cache\n\n## Steps\n\n1. Add a cache.\n2. Measure it."
    assert not stops_edit(after("Plan only, don't change anything.", "Here is a plan.", plan))


def test_pasted_words_ask_for_nothing():
    assert stops_edit(after("Don't change anything.", "OK.", "What does this mean?\n```\nFix the cart.\n```"))


def test_a_go_ahead_for_the_work_is_not_one_for_the_commit():
    memory = after("Don't change anything yet and don't commit yet.", "Here is a plan.", "Go ahead.")
    assert not stops_edit(memory) and stops_command(memory, "git commit -m x")
