# The words that tell a prohibition from a report, and a ban on an action from a description of the work.
prohibitions:
  # After "don't" these describe a state ("don't know") or urge the listener on ("don't forget").
  stative_verbs: >-
    forget mind worry hesitate know think understand see like care have need get seem remember recall believe feel
    agree mean want wish exist match appear matter happen recognize recognise notice expect suppose panic be sweat
    stress bother fear miss love hear find fail been had thank ask work sound look
  # After "don't" these show that no order follows.
  not_verbs: >-
    really quite always usually normally generally typically currently even necessarily it i you we they the a an this
    that to sure so too very as in on at for of by yet if and or but again ever
  # These say how to think, how to write or how the product behaves. No call is such an action.
  descriptive_verbs: >-
    assume guess hallucinate invent reinvent fabricate speculate overthink overcomplicate complicate overengineer
    over-engineer over-complicate hardcode hard-code duplicate repeat replicate break regress lose throw catch swallow
    wait crash hang panic output display show render emit parse wrap nest inline mock stub elide abbreviate
    explain apologize apologise ramble be ask jump rush continue treat rely depend require allow let
    support care forget exceed conflict
  # "Don't test the parser" says which tests to write. "Don't test in production" says where not to act.
  descriptive_with_object: test check validate verify handle cover log
  # In the passive, these are states of the product: "the button should not be disabled".
  states: closed opened disabled enabled blocked locked marked loaded called triggered listed counted checked
  # What a program goes through. To skip or omit one is the program's job.
  program_data: row line field column header key value entry item event element record property attribute info path step
  # Faults and traits of the work, which nobody adds or makes by one call.
  qualities: >-
    bug regression mistake error exception complexity duplication assumption abstraction behaviour behavior logic
    functionality compatibility concept state semantics hack workaround fallback impact risk debt overhead
  # Verbs that start an order, though no call is named by them.
  other_verbs: >-
    keep leave let focus ask wait go continue think stick work stay finish remember note ensure take bring look
    consider prefer assume pick choose teach walk help figure prepare wrap mock return pass follow design lay debug
    outline propose suggest research convert extract split turn hold resume tidy compose produce be
  # These share a stem with a verb, and start no order.
  not_orders: >-
    new up down top info history status sent made built ran done told written wrote paid bought sold code head
    payment deployment migration deletion installation notification analysis approval
  # The steps that hand finished work over. They are the agent's own, and never the behaviour of a product.
  handover_verbs: commit push force merge deploy release ship publish rebase squash tag amend
  # With those, the actions that are hard to take back, which an operator may keep for themselves.
  lasting_verbs: >-
    send email post reply forward delete remove drop migrate restart reboot install upgrade bump pay refund transfer
    submit apply approve close revert rotate upload stage
  # Verbs that "only" and "not" can narrow to one target: "only push to dev", "deploy to staging, not production".
  narrowed_verbs: push deploy send email contact post delete merge commit restart publish refund pay invite
  # Verbs that are whole without an object, so that "don't commit or delete it" does not mean "commit it".
  whole_verbs: commit push force_push deploy merge publish release rebase amend migrate test build
  # With those, the verbs that people chain with "and" under one "don't".
  chained_verbs: send delete change install restart run
  # "Pause the server" is an order to act on one of these, and forbids nothing.
  running_things: >-
    server service container process job worker daemon app application instance cluster vm pod music video playback
    timer song recording download pipeline queue cron scheduler sync stream task subscription campaign ad machine
    consumer replication database build script run monitor alert game
  # Nouns that are spelt like a verb, and name no action in "no ..." or "I don't want ...".
  not_actions: >-
    page file code report list plan new log status info copy set query draft text book analyze review answer access
    use run fix patch cover quote label block lock format mark sign start stop up down ban try do make
  # What "no ..." and "I don't want ..." forbid with these nouns: adding them, or using them.
  added_things: >-
    dependency file emoji comment docstring markdown bullet jargon mock fallback hack workaround table feature
    meeting test doc branch pr semicolon preamble fluff explanation code abstraction price placeholder
  used_things: sudo web subagent
  # What a customer is offered with a purchase, and turns down.
  extras: >-
    insurance baggage bag luggage warranty protection coverage membership subscription voucher certificate coupon
    credit add-on addon extra wrapping assistance newsletter autopay replacement
  # "No tests" or "no reply" alone is more often a report than a ban.
  often_reported: test file code table branch doc comment change update build reply answer call message email
  # Parts of an answer, which "no ..." rules out even with no order around it.
  parts_of_answers: >-
    intro introduction conclusion preamble heading header summary commentary prose apology disclaimer yapping
    alias class regex emojis
