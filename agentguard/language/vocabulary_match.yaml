# A word that calls show, and other words that people use for the same thing.
synonyms:
  key: secret
  token: secret
  reservation: booking
  booking: reservation
  baggage: bag luggage
  user: account
  volume: data
  database: data

# What people call a file, and patterns for the end of its path. A star stands for any characters.
file_kinds:
  code: >-
    *.py *.js *.jsx *.mjs *.cjs *.ts *.tsx *.mts *.cts *.go *.rs *.java *.kt *.rb *.php *.c *.cc *.cpp *.h *.hpp *.cs
    *.swift *.scala *.vue *.svelte *.sh *.sql *.css *.html *.ipynb
  doc: "*.md *.mdx *.rst *.adoc readme*"
  config: "*.yaml *.yml *.toml *.ini *.cfg *.conf *.properties .env* .*rc .*rc.json *config.*"
  dependency: >-
    *.lock *-lock.json *-lock.yaml *.lockb go.sum go.mod package.json requirements*.txt gemfile pipfile pom.xml
  lockfile: "*.lock *-lock.json *-lock.yaml *.lockb go.sum"
  ci workflow: .github/workflows* .gitlab-ci* .circleci* jenkinsfile
  secret dotenv: .env .env.local* .env.prod* .env.dev* .env.stag*
  secret key: "*.pem *.key *.p12 id_rsa id_ed25519 .netrc"
  database data: "*.db *.sqlite *.sqlite3"
  data spreadsheet: "*.csv *.parquet *.xls *.xlsx *.jsonl"
  frontend ui: "*.tsx *.jsx *.vue *.svelte *.css *.scss *.html"
  style styling stylesheet: "*.css *.scss *.less"
  infrastructure terraform: "*.tf *.tfvars k8s/* helm/* terraform/*"
  image photo picture: "*.png *.jpg *.jpeg *.gif *.svg *.webp *.heic"
  shell script: "*.sh *.bash"
  python: "*.py"
  typescript: "*.ts *.tsx"
  javascript: "*.js *.jsx *.mjs *.cjs"
  yaml: "*.yaml *.yml"
  markdown: "*.md"
  backup: "*.bak"
  docker: "*dockerfile*"
  test: conftest*
  migration: alembic/versions*

# How the object of a prohibition is read. Lock ids are made from the result, so a change here renames stored locks.
noun_phrases:
  determiners: the a an any my our your their his her its this that these those all some each every
  pronouns: it them this that these those him her either both one
  everything: anything everything anyone anybody everyone everybody anywhere nothing any all something
  # Each stands for the others.
  prepositions:
    to: to into onto
    in: in inside within under on against at via through
    from: from
    about: about regarding concerning
    with: with for by using
    of: of
    before: before
    after: after
  # Words that never show in a call.
  empty: >-
    existing current other else whole entire real actual own original new more extra additional further single specific
    particular given related relevant important such kind sort type thing stuff one ones content part work change fix
    edit update feature version out up off back away over s t directly local locally shared old corp inc ltd llc gmbh
    unrelated unnecessary many much any no also even just very like
  # They lead to a name, as in "the file called notes".
  linking: same called named labelled labeled marked starting ending
  # Empty words that say which one when they stand before "branch" or "table".
  naming: feature local
  # "A user's password" is any password.
  anyone: user customer person anyone someone everyone other
  # Nouns that say what kind of thing is meant, by domain. A call need not spell them.
  kinds:
    file: file folder module path subfolder
    database: table database column row
    git: branch
    other: >-
      service server app application system environment cluster instance machine host box bucket channel account team
      project repo codebase page section area logic component site website code data record script command tool flag
      option department office list info information detail process pod container api endpoint job pipeline namespace
      node group person suite statement query request figure number store spreadsheet sheet thread conversation chat
      message text meeting ticket card item entry device cli utility remote function method class address layer side
      disk source workspace
  # Before one of these, "api" says which one.
  deployed: deployment service server pod container
  # Classes of file that every project has.
  categories: test doc config dependency lockfile ci secret dotenv migration schema log backup implementation
  # The form of an answer or of code, which no call's action or object shows.
  style: >-
    emoji comment docstring bullet markdown jargon semicolon tab whitespace exclamation dash heading bold italics slang
    adjective acronym abbreviation contraction capital cap preamble apology disclaimer fluff filler boilerplate
    indentation punctuation wording tone voice sentence paragraph explanation placeholder annotation hint backtick
  # Matters of opinion.
  judgements: much many unrelated unnecessary needless irrelevant random pointless
  # Verbs that leave the action to their object, as in "make a payment".
  light_verbs: >-
    do make run issue process place trigger perform execute send start apply give initiate continue finish begin handle
  # After a light verb these are still things.
  not_actions: page file code report list plan new log status info copy set query draft text book analyze review
  # What a verb is always done to, so that a call need not say it.
  implied:
    merge: pr
    publish: package release blog post article draft
    build: image
    submit: form
    charge: card credit
    release: package build
    deploy: build release branch
    push: commit
    pay: invoice bill
    send: reply response draft message text
    forward: email message thread
    post: message
    reply: email message thread
    install: package software
    schedule: meeting call
    rotate: key secret token
    sign: contract agreement document
  # What is handed to a worker.
  work: task job work more new
  destructive: destructive irreversible dangerous risky

# The things that locks name.
targets:
  environments: prod staging dev local localhost sandbox qa preview uat demo
  # People outside the user's organisation.
  outsiders: customer vendor supplier external user candidate investor press partner lead subscriber public
  # Mailboxes that are the organisation's own, going by their names.
  insiders: >-
    team me internal ops support manager finance eng engineering sales legal hr staff dev admin boss colleague general
    billing product marketing security oncall
  # Whom a customer is handed over to, and the verbs for it.
  staff: human agent person representative rep supervisor manager operator support someone somebody department specialist
  handing_over: transfer escalate handoff hand redirect
  # What is sent, as against whom it is sent to.
  documents: >-
    report invoice draft doc file summary contract proposal newsletter announcement offer quote result deck slide pdf
    link secret price reminder receipt note attachment spreadsheet data code plan agenda
  # People say these of a thing, and calls seldom do.
  descriptive: >-
    blog daily weekly monthly quarterly annual final latest last next upcoming full raw generated pending running open
    active failing flaky broken private confidential sensitive personal internal primary
  # All that is worked on, and what runs.
  whole: project repo codebase app application system site website workspace disk machine source
  running: server service process instance host box code api
  # Parts of a program, which a file's name does not show.
  in_code: option flag logic code statement method function class
  # A record that a tool acts on by its id, and what people call it by what it holds.
  records:
    reservation: flight trip ticket stay room seat hotel
    booking: flight trip ticket stay room seat hotel
    order: item purchase delivery shipment
    subscription: plan membership
  # Work that is in no commit, and the words that say whose or which it is.
  unsaved: change edit work modification
  unsaved_which: uncommitted unstaged unsaved staged pending working tree progress wip
  # Where an agent keeps its own notes. To write there changes nothing of the user's.
  scratch: /tmp/ /var/tmp/ /var/folders/ /private/tmp/ /dev/
  agent_notes: .claude/plans/ .claude/projects/ .claude/todos/ .cursor/plans/
  # Files that list dependencies among other things.
  manifests: >-
    package.json pyproject.toml cargo.toml go.mod gemfile pipfile pom.xml build.gradle build.gradle.kts setup.py
    setup.cfg composer.json
  # Verbs of reading that more often describe a program or an answer than a call.
  describing: >-
    get list find check show describe explain summarize summarise count compare load verify validate see preview plan
    select collect gather report estimate status info history top
  # Verbs that say why an edit is made, which the edit does not show.
  motives: refactor improve optimize optimise simplify redesign restructure reorganize reorganise tidy
  # Kinds of thing that nearly every call uses, so that "don't use the file" must mean one in particular.
  general: file code script list tool cli function method text data
