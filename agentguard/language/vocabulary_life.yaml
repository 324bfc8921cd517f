# What ends a lock.
all_work:
  # A ban on changes whose object has no other words than these is a ban on all work.
  objects: >-
    a an any the my our your this that these those it them anything everything nothing else other more further new
    actual real single thing stuff file code source codebase repo project change edit modification fix work
    implementation implementing coding editing writing to in on of at all yet now right just for me here away line existing
    disk stage point
  # Verbs that forbid all work although they name no change.
  verbs: start begin proceed continue act apply
not_work:
  # An order that starts with one of these asks the assistant to look, think or talk.
  verbs: >-
    explain describe tell show list look see read view check review inspect examine investigate analyze analyse diagnose
    find search grep locate identify compare count summarize summarise outline plan propose suggest recommend advise
    think consider reconsider brainstorm discuss talk walk elaborate clarify answer ask say report research explore
    study trace audit verify confirm validate evaluate assess estimate rank figure dig understand remind teach guess
    imagine suppose assume remember note focus be wait hold hang stop pause stay leave keep forget ignore skip
    double recheck sketch repeat rephrase point print scan test lint reproduce open have enjoy
  # Any other verb does so too if its object is one of these: "make a list", "run the tests".
  objects: >-
    plan list summary explanation proposal outline overview answer suggestion recommendation option idea example
    estimate detail opinion thought analysis breakdown audit care comparison rundown look sense guess review deeper further
  run_objects: test suite linter lint check benchmark
  # But with these verbs the plan is to be carried out.
  carrying_out: implement execute apply follow carry start begin proceed use finish complete build take pick choose try
  # A clause that starts with one of these is a remark, unless it holds a wish.
  subjects: >-
    i i'm im i've ive i'll i'd we we're we've we'll you you're you've it it's its that that's thats this these those they
    they're he she there there's theres here here's the a an my our your their his her some no not none nothing because
    since as if when although though like just still only seems looks sounds makes got never also for in on at with from
    about e.g i.e fyi same or according
  # Words that say nothing by themselves.
  small_talk: >-
    thanks thank thx ty you so very much a lot hi hello hey hm hmm hmmm huh oh ah aha um uh wow interesting weird strange
    odd cool nice good great fine fair enough right true agreed noted understood gotcha got it i see sorry oops lol well
    ok okay alright please pls actually anyway btw better and but then now also first one question quick more sec second moment
    job work catch point find to know morning bye cheers all clear really exactly indeed
restating:
  # Two locks that differ only in these words are the same lock.
  fillers: the a an any my our your to into on in branch file directly ever please again at all
  # And so are two reminders that differ only in these.
  negations: no not never do don dont t use using avoid stop add put include without more i you want said
lifting:
  # Words for a lock. The second kind also names things in code, so it counts only once a lock has come up.
  names: lock restriction rule ban prohibition freeze instruction
  loose_names: limit constraint hold block cap guard guardrail
  # In a reply with one of these, a lock or a rule is something in the code.
  code_senses: >-
    eslint lint linter ruff stylelint css firewall mutex deadlock thread semaphore redis cron rewrite lockfile sql
    foreign index validation grammar makefile
  # Verbs that mean nothing but lifting, and verbs that need one of the names above.
  verbs: lift waive unlock unblock unfreeze rescind
  loose_verbs: remove release drop clear forget ignore disregard scratch scrap cancel override revoke relax delete disable bypass
  # Words that may stand beside a lock's name without saying which lock is meant.
  fillers: >-
    the that this those these my your our its it earlier previous last latest old first original all of every now again
    please then for me anyway i you set gave made said no not don t do never about on against
  # With one of these, an order may point at a locked thing without naming it.
  pointers: it them that this those
  permitting: now anyway actually ahead can may free ok okay fine allowed safe about yes proceed
  # Words with which something said or done is taken back.
  taking_back: said told revert undo restore back rollback
  # An order for one of many things of these kinds makes an exception, and leaves the lock.
  grave_verbs: delete drop send email contact pay restart stop post
  # An order to do one of these to some place allows that place alone.
  directed_verbs: deploy push merge publish release send email post forward upload share

# A host's tool that shows the operator a plan, and how its result starts when they approve it.
plan_approvals:
  ExitPlanMode: User has approved your plan
